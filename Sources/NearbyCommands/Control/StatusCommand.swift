import Nearby
import NearbyService
import NearbySystem
import NearbyTerminal

/// `nearpeer status` and `nearpeer visible`.
struct StatusCommand: Sendable {
  let invocation: Invocation

  private var output: CommandOutput { invocation.output }
  private var wantsAllNames: Bool { output.isJSON || output.detail == .verbose }

  func status() async throws {
    if invocation.options.has(.watchStatus) { return try await watch() }
    let reports = await invocation.receiverReports(for: ControlRequest(request: .status, full: wantsAllNames))
    guard !reports.isEmpty else { throw NearbyError.noReceiver }
    output.list(reports)
    let transfers = reports.flatMap(\.status.transfers)
    if transfers.isEmpty { output.message("Nothing is waiting or running.") }
    guard let first = transfers.first(where: { $0.state == .waiting }) else { return }
    let accept = "nearpeer accept \(first.number)" + (first.kind == .pair ? " --code DIGITS" : "")
    output.message("To answer: \(accept, .accent), or \("nearpeer decline \(first.number)", .accent)")
  }

  func visible(_ word: String?) async throws {
    let time = invocation.options.time(.visibleFor)
    var request = ControlRequest(request: .status)
    if let word {
      request = ControlRequest(request: .visible, visible: word.trimmed.lowercased(), seconds: time?.seconds)
      guard request.visibility != nil else {
        throw UsageError("choose everyone, trusted or off, not '\(word)'")
      }
    } else if time != nil {
      throw UsageError("--for goes with everyone, trusted or off")
    }
    let reports = await invocation.receiverReports(for: request)
    guard !reports.isEmpty else { throw NearbyError.noReceiver }
    for (_, status) in reports {
      output.receiverEvent(status)
      output.result("\(status.text) is \(status.reach)")
    }
  }

  /// A live screen on a terminal, and elsewhere the whole status at each change.
  private func watch() async throws {
    let (latest, receivers) = (LatestReports(), RunningReceiver.all(in: invocation.settings))
    let isScreen = output.console.canAsk && output.console.columns(of: .output) != nil && !output.isJSON
    do {
      try await cancelling {
        if isScreen { return try await StatusScreen(latest: latest, output: output).run() }
        for await reports in latest.changes {
          output.list(reports)
          if output.hasLostResults { return }
        }
        throw CancellationError()
      } when: {
        await receivers.follow(ControlRequest(request: .watch, full: wantsAllNames), into: latest)
      }
    } catch is CancellationError where !Task.isCancelled {
      throw NearbyError.noReceiver
    }
  }
}
