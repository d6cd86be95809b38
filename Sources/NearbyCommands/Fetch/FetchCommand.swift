import Nearby
import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// `nearget`: lists sharers or a share, or fetches from one.
struct FetchCommand: Sendable {
  private let invocation: Invocation
  /// That of the last request to end, whose events have said all that there is to say.
  private let lastFailure: Locked<ExitStatus?> = Locked(nil)

  private var options: OptionValues { invocation.options }
  private var output: CommandOutput { invocation.output }
  private var console: Console { output.console }

  init(_ invocation: Invocation) { self.invocation = invocation }

  func run() async throws -> ExitStatus {
    if let line = options.bytes(.complete) { return await PathCompletion(of: line, in: invocation).run() }
    let paths = try checkedPaths()
    CurrentProcess.raiseDescriptorLimit()
    let device = try await invocation.diallingDevice()
    let printer = EventPrinter(invocation, as: device)
    do {
      return try await withFetcher(device, options: fetcherOptions) { event in
        invocation.history?.record(event)
        printer.print(event)
        guard case .transfer(let transfer, let step) = event, step.isLast else { return }
        lastFailure.withLock { $0 = ExitStatus(of: transfer) }
      } _: { fetcher in
        try await options.has(.listShares) ? list(paths.first, by: fetcher) : fetch(paths, by: fetcher)
      }
    } catch {
      guard let status = lastFailure.withLock({ $0 }) else { throw error }
      return status
    }
  }

  private func checkedPaths() throws -> [RelativePath] {
    let (lists, picks) = (options.has(.listShares), options.bytes(.sharer) == nil)
    let rules: [(isBroken: Bool, message: String)] = [
      (lists && picks && !options.operands.isEmpty, "--list needs --from to know whose PATH is meant"),
      (lists && options.operands.count > 1, "--list takes one PATH at most"),
      (options.operands.contains([]), "a PATH is empty; leave it out to fetch everything"),
      (options.time(.timeout) == .zero, "--timeout must be more than 0; 'forever' sets no limit"),
      (
        picks && !lists && !console.canAsk,
        "there is no terminal to choose a share on; name one with --from (--list shows them)"
      ),
      (
        options.has(.verify) && !console.canAsk,
        "--verify needs a terminal to ask on; in a script, give the sharer's whole ID to --from"
      ),
    ]
    if let rule = rules.first(where: \.isBroken) { throw UsageError(rule.message) }
    return try options.operands.map { operand in
      do { return try RelativePath(asTyped: operand) } catch {
        throw UsageError("the PATH \(BytePath(operand)) will not do: \(error)")
      }
    }
  }

  private var fetcherOptions: Sender.Options {
    var settings = invocation.askingOptions
    (settings.transfer.intent, settings.transfer.features) = (options.intent, options.features)
    if let retry = options.time(.retry) { settings.transfer.retryTime = retry }
    return settings
  }

  private func list(_ path: RelativePath?, by fetcher: Fetcher) async throws -> ExitStatus {
    if let sharer = options.text(.sharer) {
      output.list(try await fetcher.list(path, at: Recipient(sharer)))
    } else {
      let devices = try await fetcher.sender.nearby(
        within: invocation.lookingTime(usually: CommandLimits.defaultListWait))
      output.list(devices)
      if devices.isEmpty { output.message("Nobody nearby shares. Start 'nearsend --share PATH' there.") }
    }
    try output.checkNothingLost()
    return .success
  }

  private func fetch(_ named: [RelativePath], by fetcher: Fetcher) async throws -> ExitStatus {
    let sharer = try await sharer(by: fetcher)
    var paths = named.contains(.top) ? [] : named
    if named.isEmpty, console.canAsk, !output.isJSON {
      let top = try await fetcher.list(at: sharer)
      paths = try await running {
        try await console.browse(top, of: sharer, by: fetcher)
      } thenAlways: {
        lastFailure.withLock { $0 = nil }
      }
    }
    let folder = LocalPath(bytes: options.bytes(.fetchFolder) ?? Array(".".utf8))
    var inbox = invocation.inbox
    // The folder's trash may be a receiver's, which keeps it for longer.
    if ![.mirror, .backup, .keepTrash].contains(where: options.has) {
      inbox.trashLifetime = .seconds(Int64.max)
    }
    let summary = try await fetcher.fetch(paths, from: sharer, into: folder, options: inbox)
    return summary.isComplete ? .success : ExitStatus(.incomplete)
  }

  private func sharer(by fetcher: Fetcher) async throws -> Recipient {
    if let text = options.text(.sharer) { return Recipient(text) }
    let picker = Picker(title: "Fetch from", placeholder: "Looking for devices that run nearsend --share")
    return try await console.pickRecipients(of: fetcher.sender, with: picker, noun: "share")[0]
  }
}
