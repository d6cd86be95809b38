import Glibc

/// Spares a task the cost of sleeping and being woken, for as long as what it waits for keeps coming that soon.
package struct BriefPoll: Sendable {
  private let limit: Duration
  private var wasLastWaitBrief: Bool = false

  package init(limit: Duration) { self.limit = limit }

  /// Returns once `isReady`, or after the limit, or at once if the last wait was longer than that.
  package func poll(until isReady: () -> Bool) {
    guard wasLastWaitBrief else { return }
    let deadline = ContinuousClock.now + limit
    // The thread that brings the news may need this very core.
    while !isReady(), .now < deadline { sched_yield() }
  }

  package mutating func noteWait(since start: ContinuousClock.Instant) {
    wasLastWaitBrief = start.duration(to: .now) < limit
  }
}
