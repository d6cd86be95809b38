import Nearby
import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyTransfer
import NearbyWeb

extension Option {
  static let share: Option = Option(
    "share",
    help: "Let others fetch the PATHs with nearget until stopped; ask, unless --to or --yes lets them in",
    rivals: [
      "list", "text", "clipboard", "as", "into", "update", "check", "remove-source", "verify", "follow-links",
      "mirror", "backup", "keep-newer", "checksum", "archive", "watch", "contents", "files-from",
    ], isConfigurable: false)
  static let sharePort: Option = Option(
    "port", value: .port, help: "The share's port (default: 24818, or any free one if that is taken)")
}

/// `nearsend --share`: lets others fetch until it is stopped.
struct ShareCommand: Sendable {
  private let invocation: Invocation
  private let request: SendRequest
  private let notifier: Notifier

  private var options: OptionValues { invocation.options }
  private var output: CommandOutput { invocation.output }

  init(_ invocation: Invocation, for request: SendRequest) throws {
    guard !request.streamsInput else {
      throw UsageError("standard input cannot be shared; save it as a file")
    }
    (self.invocation, self.request, notifier) = (invocation, request, Notifier(invocation))
  }

  func run() async throws -> ExitStatus {
    CurrentProcess.raiseDescriptorLimit()
    let device = try await invocation.device()
    let sharer = try await Sharer(
      device, sharing: options.operands.map(LocalPath.init(bytes:)), options: sharerOptions(on: device))
    if options.has(.dryRun) {
      return try await output.describe(sharer.tree.source(of: []), options: request.transferOptions)
    }
    let printer = EventPrinter(invocation, as: device)
    printer.expect(sharing: sharer.tree.names)
    let note: ServiceEvent.Handler = { event in
      invocation.history?.record(event)
      printer.print(event)
    }
    try await running {
      try await withThrowingTaskGroup(of: Void.self) { group in
        group.addTask { try await sharer.run(askers: [ask, notifier.ask], onEvent: note) }
        if options.has(.webDownloads) {
          group.addTask { try await sharer.serve(page: invocation.pageOptions, onEvent: note) }
        }
        defer { group.cancelAll() }
        try await group.next()
      }
    } thenAlways: {
      await notifier.close()
    }
    return .success
  }

  private func sharerOptions(on device: LocalDevice) async throws -> Sharer.Options {
    var settings = Sharer.Options()
    (settings.port, settings.discovery) = (options.port(.sharePort), invocation.discovery)
    settings.transfer = request.transferOptions
    settings.transfer.namesUnchangedFiles = output.namesEveryFile
    try settings.selection.addExclusions(from: options)
    settings.selection.obeysGitignore = options.has(.gitignore)
    // What `config` says of sending to a device gives it no right to read.
    let typed = options.withoutDefaults
    settings.others = typed.has(.yes) ? .accept : .ask
    let known = try await device.knownDevices.load()
    settings.readers = Set(try typed.allTexts(.to).map { try known.reader(named: $0) })
    return settings
  }

  @Sendable private func ask(about transfer: Transfer) async -> Answer? {
    guard output.console.canAsk else { return nil }
    do {
      return try await output.console.agrees(to: Question("Let it in?", details: transfer.consentDetails))
        ? .accept : .decline
    } catch {
      return nil
    }
  }
}
