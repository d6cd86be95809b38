import Nearby
import NearbyFrontEnd
import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// `nearrecv`: listens until it is stopped, or until `--once` has had its transfer.
struct ReceiveCommand: Sendable {
  private let invocation: Invocation
  private let request: ReceiveRequest
  /// That of the last transfer to end, with which `--once` exits.
  private let status: Locked<ExitStatus> = Locked(.success)

  private var notifier: Notifier { request.notifier }
  private var output: CommandOutput { invocation.output }

  init(_ invocation: Invocation) throws {
    (self.invocation, request) = (invocation, try ReceiveRequest(invocation.setup))
  }

  func run() async throws -> ExitStatus { try await running(receive, thenAlways: notifier.close) }

  private func receive() async throws -> ExitStatus {
    CurrentProcess.raiseDescriptorLimit()
    let naming = await ReceiverName(for: request, invocation.setup)
    let device = try await invocation.setup.device(named: naming.name)
    let settings = receiverOptions
    let receiver =
      if let folder = request.folder {
        try await Receiver(device, savingIn: LocalPath(raw: folder), options: settings)
      } else {
        Receiver(device, writingTo: { try CommandOutput.writeData($0) }, options: settings)
      }
    let printer = EventPrinter(invocation, as: device, receiving: request)
    let prompt = OfferPrompt(receiver: receiver, output: output, holdsOffers: request.holdsOffers)
    let control = ProgramControl(of: receiver, as: device, started: request, by: output)
    var askers: [Receiver.Asker] = [prompt.ask, control.ask]
    if request.holdsOffers || output.console.canAsk { askers.append(notifier.ask) }
    let server = Result { try ControlServer(for: control, in: invocation.setup.settings) }
    try await control.restoreVisibility(from: invocation.setup.settings)
    let notices = [control.visibilityNotice, naming.notice].compactMap { $0 }
    let timeout = AcceptanceTimeout(after: request.timeout)
    let receiving = Task { [askers] in
      try await receiver.run(askers: askers) { event in
        control.board.note(event)
        invocation.history?.record(event)
        printer.print(event)
        notifier.note(event)
        timeout.note(event)
        if case .transfer(let transfer, let step) = event, step.isLast, let ending = ExitStatus(of: transfer)
        {
          status.withLock { $0 = ending }
        }
      }
    }
    // Ctrl-C is the user's word on the transfers. Any other signal may be a restart, which senders can outlast.
    try await withTaskCancellationHandler {
      try await withThrowingTaskGroup(of: Void.self) { group in
        group.addTask { await serve(server, for: control, saying: notices) }
        group.addTask { await control.followNetworks(storingIn: invocation.setup.settings) }
        group.addTask { await CancelPrompt(board: control.board, output: output).run() }
        group.addTask { await timeout.run(stopping: receiver) }
        defer { group.cancelAll() }
        try await receiving.value
      }
    } onCancel: {
      if invocation.signals.first == .interrupt || !receiver.shutDown() { receiving.cancel() }
    }
    try timeout.check()
    return status.withLock { $0 }
  }

  /// Runs the control socket. Its notices wait until the receiver has started, so that a failure is one line.
  private func serve(
    _ server: Result<ControlServer, any Error>, for control: ProgramControl, saying notices: [String]
  ) async {
    async let serving: Void? = try? server.get().serve()
    guard (try? await control.board.contents { $0.port != nil }) != nil else { return }
    for notice in notices { output.notice(notice) }
    if case .failure(let error) = server {
      output.notice("'nearpeer status' will not see this receiver: \(error)")
    }
    await serving
  }

  private var receiverOptions: Receiver.Options {
    var settings = request.options
    if let script = request.script {
      settings.afterTransfer = { [command = ExecCommand(script: script, output: output)] transfer, summary in
        if await !command.run(after: transfer, summary) { status.withLock { $0 = .failure } }
      }
    }
    return settings
  }
}
