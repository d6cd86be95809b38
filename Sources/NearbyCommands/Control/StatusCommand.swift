import Nearby
import NearbyFrontEnd
import NearbyService
import NearbySystem
import NearbyTerminal

/// `nearpeer status` and `nearpeer visible`.
struct StatusCommand: Sendable {
  let invocation: Invocation

  private var output: CommandOutput { invocation.output }
  private var wantsAllNames: Bool { output.isJSON || output.detail == .verbose }

  func status(watching watches: Bool) async throws {
    if watches { return try await watch() }
    let reports = await invocation.setup.reports(for: ControlRequest(.status, inFull: wantsAllNames))
    let stopped = BackgroundWatches(in: invocation.setup.settings).stopped(besides: reports)
    guard !reports.isEmpty || !stopped.isEmpty else { throw NearbyError.noReceiver }
    // The pages come first, since their QR codes would push what waits off the screen.
    for (_, status) in reports {
      if let page = status.page { output.show(page, offering: status.share?.title) }
    }
    output.list(reports)
    for watch in stopped { output.list(watch) }
    if let advice = reports.first(where: \.status.isOnStrangeNetwork)?.status.visibilityAdvice {
      output.notice(advice)
    }
    let transfers = reports.flatMap(\.status.transfers)
    if stopped.isEmpty, reports.allSatisfy(\.status.items.isEmpty) {
      output.message("Nothing is waiting or running.")
    }
    guard let first = transfers.first(where: { $0.state == .waiting }) else { return }
    let accept = "nearpeer accept \(first.number)" + (first.kind == .pair ? " --code DIGITS" : "")
    output.message("To answer: \(accept, .accent), or \("nearpeer decline \(first.number)", .accent)")
  }

  func visible(_ request: ControlRequest) async throws {
    let setup = invocation.setup
    let reports =
      request.request == .status
      ? await setup.receiverReports() : try await setup.changeVisibility(by: request)
    if reports.isEmpty {
      guard let reach = try await setup.storedReach() else { throw NearbyError.noReceiver }
      output.result("No receiver runs. The next will be \(reach)")
    }
    for (_, status) in reports {
      output.receiverEvent(status)
      output.result("\(status.text) is \(status.reach)")
    }
  }

  /// A live screen on a terminal, and elsewhere the whole status at each change.
  private func watch() async throws {
    let (latest, receivers) = (LatestReports(), RunningProgram.all(in: invocation.setup.settings))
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
        await receivers.follow(ControlRequest(.watch, inFull: wantsAllNames), into: latest)
      }
    } catch is CancellationError where !Task.isCancelled {
      throw NearbyError.noReceiver
    }
  }
}
