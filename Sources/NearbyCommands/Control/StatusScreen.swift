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
      guard let (program, item) = (highlighted?.id).flatMap(latest.find) else { continue }
      do {
        try await perform(action, on: item, at: program)
      } catch let error as NearbyError {
        output.complain(error.message)
      }
    }
  }

  private func perform(_ action: Choice, on item: StatusItem, at program: RunningProgram)
    async throws
  {
    if action == .look {
      let status = try await program.send(
        ControlRequest(.status, number: item.number, inFull: true))
      return status?.items.flatMap(\.rows).forEach(console.log) ?? ()
    }
    var request = ControlRequest(
      action == .accept ? .accept : action == .decline ? .decline : .cancel, number: item.number)
    if action == .accept, let transfer = item.transfer, transfer.kind == .pair {
      guard try await console.agrees(to: .pairing(with: transfer.peer.device, details: transfer.rows)) else {
        return
      }
      request.code = transfer.code
    }
    try await AnswerCommand.send(request, about: item, to: program, output: output)
  }

  @Sendable private static func list(_ reports: [RunningProgram.Report]) -> ActionList {
    let items = reports.flatMap(\.status.items)
    var seen: Set<Int> = []
    let rows = items.map(\.number).filter { seen.insert($0).inserted }.map { number in
      let parts = items.filter { $0.number == number }
      return ActionList.Row(id: number, lines: parts.flatMap(\.rows), actions: actions(for: parts))
    }
    let idle: [TerminalText] = rows.isEmpty ? ["  \("Nothing is waiting or running", .dim)"] : []
    return ActionList(heading: reports.filter(\.status.isReceiver).map(\.status.heading) + idle, rows: rows)
  }

  private static func actions(for parts: [StatusItem]) -> [Choice] {
    for part in parts {
      if part.transfer?.state == .waiting { return [.accept, .decline, .look] }
      if case .watch(let watch) = part, watch.heldRemovals > 0 { return [.accept, .cancel, .look] }
    }
    return [.cancel, .look]
  }
}

extension Choice {
  fileprivate static let accept: Choice = Choice("accept")
  fileprivate static let decline: Choice = Choice("decline")
  fileprivate static let cancel: Choice = Choice("cancel")
}
