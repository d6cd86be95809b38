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
    /// Offers it on a page.
    case serve(Payload)
    case share(SharerRequest)
  }

  package enum Recipients: Sendable {
    /// The user chooses from a list.
    case picked
    case named(GroupRequest)
  }

  package let action: Action
  package private(set) var options: Sender.Options
  /// Nil unless it is a watch that may use the desktop.
  package let alarm: WatchAlarm?

  /// It reads the clipboard, if that is what is sent.
  package init(_ setup: Setup, input: StandardInput) async throws {
    let given = setup.options
    try setup.checkPageOptions(
      [.oneDownload, .keepAddress, .renewAddress], canKeepAddress: given.has(.share))
    guard given.has(.share) || !given.withoutDefaults.has(.sharePort) else {
      throw UsageError("--port is for --share; to reach a receiver on another port, use --to HOST:PORT")
    }
    let warnsAfter = given.time(.warnAfter) ?? FrontEndLimits.behindTime
    let warns = given.has(.watchPaths) && !given.has(.noNotify) && warnsAfter < TimeSpan.forever
    alarm = warns && DesktopSession.mayHaveBus ? WatchAlarm(after: warnsAfter) : nil
    options = setup.askingOptions
    options.protocols = setup.waysOut
    if given.has(.list) {
      guard given.operands.isEmpty else { throw UsageError("--list sends nothing, so it takes no PATH") }
      action = .list(within: setup.lookingTime(usually: FrontEndLimits.defaultListWait))
      return
    }
    try given.refuseRemoteOperandsOfSend()
    let payload = try await Payload(given, input: input)
    options.transfer = payload.transfer
    (options.outlastsShutdown, options.removesSource) = (given.has(.retry), given.has(.removeSource))
    action = try Self.action(for: payload, by: setup)
  }

  private static func action(for payload: Payload, by setup: Setup) throws
    -> Action
  {
    let given = setup.options
    if given.has(.share) { return .share(SharerRequest(setup, sharing: payload)) }
    guard !given.has(.webDownloads) || given.withoutDefaults.bytes(.to) == nil else {
      throw UsageError("--web and --to cannot be used together")
    }
    if given.has(.dryRun) { return .describe(payload) }
    if given.has(.webDownloads) { return .serve(payload) }
    var group = GroupRequest(given.allTexts(.to))
    group.takesAll = given.has(.all)
    group.looksThroughout = given.time(.wait).map { $0 < TimeSpan.forever } ?? false
    if given.has(.unconfirmed) { group.consent = .everyone }
    let recipients: Recipients = group.takesAll || !group.texts.isEmpty ? .named(group) : .picked
    return given.has(.watchPaths) ? .watch(payload, to: recipients) : .send(payload, to: recipients)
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
  private var options: Sharer.Options = Sharer.Options()

  fileprivate init(_ setup: Setup, sharing payload: Payload) {
    let given = setup.options
    (isDryRun, page) = (given.has(.dryRun), given.has(.webDownloads) ? setup.pageOptions : nil)
    notifier = Notifier(for: setup.user, notifies: !given.has(.noNotify))
    paths = given.operands.map(LocalPath.init(bytes:))
    // What `config` says of sending to a device gives it no right to read.
    readers = given.withoutDefaults.allTexts(.to)
    options.others = given.withoutDefaults.has(.unconfirmed) ? .accept : .ask
    (options.port, options.discovery, options.transfer) = (
      given.port(.sharePort), setup.discovery, payload.transfer
    )
    options.selection = payload.listing
    options.nextNumber = TransferCounter(folder: setup.settings.stateFolder).next
  }

  package func sharer(on device: LocalDevice) async throws -> Sharer {
    var options = options
    let known = try await device.knownDevices.load()
    options.readers = Set(try readers.map { try known.reader(named: $0) })
    return try await Sharer(device, sharing: paths, options: options)
  }
}
