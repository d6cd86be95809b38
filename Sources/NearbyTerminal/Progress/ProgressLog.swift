/// Decides which states of one bar are worth a line in a pipe or a log file.
///
/// Work that ends within a second gets none.
struct ProgressLog: Sendable {
  private var lastLine: ContinuousClock.Instant
  private var lastTenth: Int = 0
  private var lastStatus: TerminalText?

  init(startingAt start: ContinuousClock.Instant) {
    lastLine = start
  }

  mutating func line(for state: ProgressState, at now: ContinuousClock.Instant) -> TerminalText? {
    let gauge = state.overall
    let tenth = Int((gauge.fraction ?? 0) * 10)
    let interval = tenth > lastTenth ? TerminalLimits.shortestLogInterval : TerminalLimits.longestLogInterval
    let isDue = state.status.map { $0 != lastStatus } ?? (now - lastLine >= interval)
    lastStatus = state.status
    guard isDue else { return nil }
    (lastLine, lastTenth) = (now, tenth)

    let pace: [String?] = state.status.map { [$0.plain] } ?? [gauge.rate, gauge.timeLeft]
    let figures = ([gauge.percent, gauge.amount, state.fileCount] + pace).compactMap { $0 }
    return state.title + TerminalText(safe: ": " + figures.joined(separator: ", "))
  }
}
