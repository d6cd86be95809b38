import Nearby
import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// `nearrecv`: listens until it is stopped, or until `--once` has had its transfer.
struct ReceiveCommand: Sendable {
  private let invocation: Invocation
  private let notifier: Notifier
  /// That of the last transfer to end, with which `--once` exits.
  private let status: Locked<ExitStatus> = Locked(.success)

  private var options: OptionValues { invocation.options }
  private var output: CommandOutput { invocation.output }

  init(_ invocation: Invocation) throws {
    self.invocation = invocation
    notifier = Notifier(invocation)
    try invocation.checkPageOptions([.https, .keepAddress, .renewAddress], canKeepAddress: true)
    guard options.operands.count <= 1 else { throw UsageError("give one DIR at most") }
    guard options.operands.isEmpty || !options.has(.stdout) else {
      throw UsageError("--stdout saves nothing, so it takes no DIR")
    }
    guard options.operands.first != [] else {
      throw UsageError("DIR is empty; give a folder, or leave it out")
    }
  }

  func run() async throws -> ExitStatus { try await running(receive, thenAlways: notifier.close) }

  private func receive() async throws -> ExitStatus {
    CurrentProcess.raiseDescriptorLimit()
    let device = try await invocation.device()
    let chosen = (options.operands.first ?? options.bytes(.dir)).map(BytePath.init)
    let folder = options.has(.stdout) ? nil : chosen ?? invocation.settings.downloadFolder.appending("Nearby")
    let settings = receiverOptions(createsParents: chosen == nil)
    let receiver =
      if let folder {
        try await Receiver(device, savingIn: LocalPath(raw: folder), options: settings)
      } else {
        Receiver(device, writingTo: { try CommandOutput.writeData($0) }, options: settings)
      }
    let printer = EventPrinter(invocation, as: device, savingIn: folder)
    let prompt = OfferPrompt(receiver: receiver, invocation: invocation)
    let control = ReceiverControl(
      of: receiver, as: device, savingIn: folder, limitedBy: [.from, .trustedOnly].first(where: options.has),
      invocation: invocation)
    var askers: [Receiver.Asker] = [prompt.ask, control.ask]
    if options.has(.ask) || output.console.canAsk { askers.append(notifier.ask) }
    let server = Result { try ControlServer(for: control, in: invocation.settings) }
    let timeout = try AcceptanceTimeout(options)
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
        group.addTask { await serve(server, for: control, named: device.name) }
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
    _ server: Result<ControlServer, any Error>, for control: ReceiverControl, named name: String
  ) async {
    async let serving: Void? = try? server.get().serve()
    guard (try? await control.board.contents { $0.port != nil }) != nil else { return }
    do {
      let others = try await server.get().others(in: invocation.settings).reports()
      if let other = others.first(where: { DeviceName.matches($0.status.name, name) })?.status {
        let port = other.port.map { " on port \($0)" } ?? ""
        output.notice(
          "another nearrecv runs as '\(other.name)'\(port), and senders may reach either; "
            + "to watch it: nearpeer status --watch")
      }
    } catch {
      output.notice("'nearpeer status' will not see this receiver: \(error)")
    }
    await serving
  }

  private func receiverOptions(createsParents: Bool) -> Receiver.Options {
    var settings = Receiver.Options()
    settings.protocols = invocation.waysIn
    settings.isVisible = !options.has(.hidden)
    settings.discovery = invocation.discovery
    settings.strangers = options.has(.yes) ? .accept : options.has(.trustedOnly) ? .decline : .ask
    settings.strangerIntents = [.check]
    settings.allowsMirrors = options.has(.allowMirror)
    settings.onlyFrom = Set(options.allTexts(.from).compactMap { DeviceID($0.trimmed) })
    settings.sizeLimit = options.size(.maxSize)
    settings.stopsAfterOne = options.has(.once) || options.has(.stdout)
    settings.inbox = invocation.inbox
    settings.inbox.createsParents = createsParents
    settings.groupsBySender = options.has(.bySender)
    settings.nextNumber = TransferCounter(folder: invocation.settings.stateFolder).next
    if let script = options.bytes(.exec), !script.isEmpty {
      settings.afterTransfer = { [command = ExecCommand(script: script, output: output)] transfer, summary in
        if await !command.run(after: transfer, summary) { status.withLock { $0 = .failure } }
      }
    }
    return settings
  }
}
