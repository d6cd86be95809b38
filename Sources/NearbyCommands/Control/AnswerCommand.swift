import Nearby
import NearbyFrontEnd
import NearbyService
import NearbySystem
import NearbyTerminal

/// `nearpeer accept`, `decline` and `cancel`.
struct AnswerCommand: Sendable {
  let invocation: Invocation

  func run(_ request: ControlRequest) async throws {
    let number = request.number ?? 0
    if request.request == .cancel,
      let watch = try await BackgroundWatches(in: invocation.setup.settings).remove(number)
    {
      return invocation.output.success("Removed \(number, .bold), \(watch.subject(isIncoming: false))")
    }
    for report in await invocation.setup.reports(for: ControlRequest(.status, number: number)) {
      guard let item = report.status.items.first else { continue }
      return try await Self.send(request, about: item, to: report.program, output: invocation.output)
    }
    throw NearbyError.unknownTransfer(number)
  }

  /// Has `program` carry out the request, and says what came of it.
  static func send(
    _ request: ControlRequest, about item: StatusItem, to program: RunningProgram, output: CommandOutput
  ) async throws {
    let pairing = item.transfer.flatMap { $0.kind == .pair ? $0.peer.device : nil }
    let status = try await output.whileWaiting(
      say: request.code == nil ? nil : pairing.map { "Waiting for \($0.text) to confirm" }
    ) {
      try await program.send(request)
    }
    // What is cancelled may be the last that its program had to do.
    guard status != nil || request.request == .cancel else { throw NearbyError.unknownTransfer(item.number) }
    if request.request == .accept, let pairing { return output.paired(with: pairing) }
    let verb =
      request.request == .accept ? "Accepted" : request.request == .decline ? "Declined" : "Cancelled"
    output.success("\(verb) \(item.number, .bold), \(item.subject(isIncoming: program.isReceiver))")
  }
}
