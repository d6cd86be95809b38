import Nearby
import NearbyFrontEnd
import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyTransfer
import NearbyWeb

/// `nearsend --share`: lets others fetch until it is stopped.
struct ShareCommand: Sendable {
  let invocation: Invocation
  let request: SharerRequest

  private var notifier: Notifier { request.notifier }
  private var output: CommandOutput { invocation.output }

  func run() async throws -> ExitStatus {
    CurrentProcess.raiseDescriptorLimit()
    let device = try await invocation.setup.device()
    let sharer = try await request.sharer(on: device)
    if request.isDryRun {
      return try await output.describe(sharer.tree.source(of: []), options: sharer.options.transfer)
    }
    let printer = EventPrinter(invocation, as: device)
    printer.expect(sharing: sharer.tree.names)
    try await running {
      _ = try await invocation.setup.controlled(as: device, lasting: true, holdsQuestions: notifier.notifies)
      {
        control in
        control.board.note(sharing: sharer.tree.names)
        let note: ServiceEvent.Handler = { event in
          control.board.note(event)
          invocation.history?.record(event)
          printer.print(event)
        }
        try await withThrowingTaskGroup(of: Void.self) { group in
          group.addTask { try await sharer.run(askers: [ask, control.ask, notifier.ask], onEvent: note) }
          if let page = request.page {
            group.addTask { try await sharer.serve(page: page, onEvent: note) }
          }
          defer { group.cancelAll() }
          try await group.next()
        }
      }
    } thenAlways: {
      await notifier.close()
    }
    return .success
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
