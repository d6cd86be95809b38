import Nearby
package import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyTransfer
package import NearbyWeb

/// What `nearsend` is asked to do, checked for sense.
package struct SendRequest: Sendable {
  package enum Action: Sendable {
    /// Lists the receivers that appear in that time.
    case list(within: Duration)
    /// Says what would be offered.
    case describe(Payload)
    case send(Payload, to: Recipients)
    case watch(Payload, to: Recipients)
    /// Sends it, and leaves the rest of the watch to systemd.
    case background(Payload, to: Recipients, BackgroundRequest)
    /// Offers it on a page.
    case serve(Payload)
    case share(SharerRequest)
  }

  package enum Recipients: Sendable {
    /// The user chooses from a list.
    case picked
    case named(GroupRequest)
    /// The phone that scans a QR code in that time.
    case scanning(within: Duration)
  }

  package let action: Action
  package private(set) var options: Sender.Options
  /// Nil unless it is a watch that may use the desktop.
  package let alarm: WatchAlarm?
  /// Nil unless this process is a background watch.
  package let job: RunningJob?

  /// It reads the clipboard, if that is what is sent.
  package init(_ setup: Setup, input: StandardInput) async throws {
    let setup = try setup.addingPublicFolder()
    let given = setup.options
    job = RunningJob(setup)
    try setup.checkPageOptions(
      [.oneDownload, .keepAddress, .renewAddress], canKeepAddress: given.has(.share))
    guard given.has(.share) || !given.withoutDefaults.has(.sharePort) else {
      throw UsageError("--port is for --share; to reach a receiver on another port, use --to HOST:PORT")
    }
    let warnsAfter = given.time(.warnAfter) ?? FrontEndLimits.behindTime
    let warns = given.has(.watchPaths) && !given.has(.noNotify)
    alarm = warns && DesktopSession.mayHaveBus ? WatchAlarm(after: warnsAfter) : nil
    options = setup.askingOptions
    options.protocols = setup.waysOut
    if given.has(.list) {
      guard given.operands.isEmpty else { throw UsageError("--list sends nothing, so it takes no PATH") }
      action = .list(within: setup.lookingTime(usually: FrontEndLimits.defaultListWait))
      return
    }
    try given.refuseRemoteOperandsOfSend()
    // No shell has read a background watch's line.
    if job == nil { try given.refuseExpandedPatterns() }
    let background = given.has(.background) ? try await BackgroundRequest(setup) : nil
    let payload = try await Payload(given, input: input)
    options.transfer = payload.transfer
    (options.outlastsShutdown, options.removesSource) = (given.has(.retry), given.has(.removeSource))
    if given.bytes(.relay) != nil { options.passingOn = given.has(.relay) ? .always : .never }
    if background != nil || job != nil { options.transfer.features.insert(.unattended) }
    action = try Self.action(for: payload, by: setup, then: background)
  }

  private static func action(for payload: Payload, by setup: Setup, then background: BackgroundRequest?)
    throws
    -> Action
  {
    let given = setup.options
    if given.has(.share) { return .share(SharerRequest(setup, sharing: payload)) }
    guard !given.has(.webDownloads) || given.withoutDefaults.bytes(.to) == nil else {
      throw UsageError("--web and --to cannot be used together")
    }
    if given.has(.dryRun) { return .describe(payload) }
    if given.has(.webDownloads) { return .serve(payload) }
    if given.has(.qrCode) {
      guard ["auto", "quickshare", nil].contains(given.withoutDefaults.choice(.sendingProtocol)) else {
        throw UsageError("--qr sends by Quick Share; drop --protocol")
      }
      return .send(
        payload, to: .scanning(within: given.withoutDefaults.time(.wait) ?? FrontEndLimits.scanTime))
    }
    var group = GroupRequest(given.allTexts(.to))
    group.takesAll = given.has(.all)
    group.looksThroughout = given.time(.wait).map { $0 < TimeSpan.forever } ?? false
    if given.has(.unconfirmed) { group.consent = .everyone }
    let recipients: Recipients = group.takesAll || !group.texts.isEmpty ? .named(group) : .picked
    if let background { return .background(payload, to: recipients, background) }
    return given.has(.watchPaths) ? .watch(payload, to: recipients) : .send(payload, to: recipients)
  }
}

extension Setup {
  fileprivate func addingPublicFolder() throws(UsageError) -> Setup {
    guard options.has(.publicFolder) else { return self }
    guard options.has(.share) else { throw UsageError("--public is a folder to share, so it needs --share") }
    var options = options
    options.operands.append(try settings.publicFolder.bytes)
    return Setup(options, in: settings, for: user)
  }
}

/// What `nearsend --share` is asked to do.
package struct SharerRequest: Sendable {
  /// Whether only to say what would be shared.
  package let isDryRun: Bool
  package let page: WebPageOptions?
  package let notifier: Notifier

  private let paths: [LocalPath]
  private let readers: [String]
  private let hasTypedPatterns: Bool
  private var options: Sharer.Options = Sharer.Options()

  fileprivate init(_ setup: Setup, sharing payload: Payload) {
    let given = setup.options
    (isDryRun, page) = (given.has(.dryRun), given.has(.webDownloads) ? setup.pageOptions : nil)
    notifier = Notifier(for: setup.user, notifies: !given.has(.noNotify))
    paths = given.operands.map(LocalPath.init(bytes:))
    hasTypedPatterns = given.withoutDefaults.has(.exclude)
    // What `config` says of sending to a device gives it no right to read.
    readers = given.withoutDefaults.allTexts(.to)
    options.others = given.withoutDefaults.has(.unconfirmed) ? .accept : .ask
    (options.port, options.discovery, options.transfer) = (
      given.port(.sharePort), setup.discovery, payload.transfer
    )
    options.selection = payload.listing
    options.nextNumber = TransferCounter(in: setup.settings).next
  }

  package func sharer(on device: LocalDevice) async throws -> Sharer {
    var options = options
    let known = try await device.knownDevices.load()
    options.readers = Set(try readers.map { try known.reader(named: $0) })
    let sharer = try await Sharer(device, sharing: paths, options: options)
    if hasTypedPatterns { try await checkPatterns() }
    return sharer
  }

  /// A share is listed only in the parts that are asked for, and it takes a whole walk to judge a pattern.
  private func checkPatterns() async throws {
    do { _ = try await Source(paths: paths, options: options.selection) } catch let error as NearbyError {
      // What could not be sent at once can still be shared.
      if error.code == .invalidArgument { throw error }
    }
  }
}
