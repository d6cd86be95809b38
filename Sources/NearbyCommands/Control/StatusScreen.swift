import Nearby
import NearbyFrontEnd
import NearbySystem
import NearbyTerminal

/// The live screen of `nearpeer status --watch`.
struct StatusScreen: Sendable {
  let latest: LatestReports
  let output: CommandOutput

  private var console: Console { output.console }

  /// Returns when the user quits.
  func run() async throws {
    var highlighted: ActionList.Row?
    while true {
      let action: Choice
      do {
        (action, highlighted) = try await console.chooseAction(
          from: latest.changes.map(Self.list), highlighting: highlighted)
      } catch is ConsoleError {
        return
      }
      guard let (receiver, transfer) = (highlighted?.id).flatMap(latest.find) else { continue }
      do {
        try await perform(action, on: transfer, at: receiver)
      } catch let error as NearbyError {
        output.complain(error.message)
      }
    }
  }

  private func perform(_ action: Choice, on transfer: TransferStatus, at receiver: RunningReceiver)
    async throws
  {
    if action == .look {
      let status = try await receiver.send(
        ControlRequest(.status, number: transfer.number, inFull: true))
      return status?.transfers.flatMap(\.rows).forEach(console.log) ?? ()
    }
    var request = ControlRequest(
      action == .accept ? .accept : action == .decline ? .decline : .cancel, number: transfer.number)
    if action == .accept, transfer.kind == .pair {
      guard try await console.agrees(to: .pairing(with: transfer.peer.device, details: transfer.rows)) else {
        return
      }
      request.code = transfer.code
    }
    try await AnswerCommand.send(request, about: transfer, to: receiver, output: output)
  }

  @Sendable private static func list(_ reports: [RunningReceiver.Report]) -> ActionList {
    let rows = reports.flatMap(\.status.transfers).map {
      ActionList.Row(
        id: $0.number, lines: $0.rows,
        actions: $0.state == .waiting ? [.accept, .decline, .look] : [.cancel, .look])
    }
    let idle: [TerminalText] = rows.isEmpty ? ["  \("Nothing is waiting or running", .dim)"] : []
    return ActionList(heading: reports.map(\.status.heading) + idle, rows: rows)
  }
}

extension Choice {
  fileprivate static let accept: Choice = Choice("accept")
  fileprivate static let decline: Choice = Choice("decline")
  fileprivate static let cancel: Choice = Choice("cancel")
}
