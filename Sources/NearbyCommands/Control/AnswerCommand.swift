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
    for (receiver, status) in await invocation.setup.receiverReports(
      for: ControlRequest(.status, number: number))
    {
      guard let transfer = status.transfers.first else { continue }
      return try await Self.send(request, about: transfer, to: receiver, output: invocation.output)
    }
    throw NearbyError.unknownTransfer(number)
  }

  /// Has `receiver` carry out the request, and says what came of it.
  static func send(
    _ request: ControlRequest, about transfer: TransferStatus, to receiver: RunningReceiver,
    output: CommandOutput
  ) async throws {
    let peer = transfer.peer.device
    let status = try await output.whileWaiting(
      say: request.code.map { _ in "Waiting for \(peer.text) to confirm" }
    ) {
      try await receiver.send(request)
    }
    guard status != nil else { throw NearbyError.unknownTransfer(transfer.number) }
    if request.request == .accept, transfer.kind == .pair { return output.paired(with: peer) }
    let verb =
      request.request == .accept ? "Accepted" : request.request == .decline ? "Declined" : "Cancelled"
    output.success("\(verb) \(transfer.number, .bold), from \(peer.text)")
  }
}
