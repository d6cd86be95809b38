import Glibc

/// Spares a task the cost of sleeping and being woken, for as long as what it waits for keeps coming that soon.
package struct BriefPoll: Sendable {
  /// So many waits in a row have to be brief. On busy cores few are, and there a thread that has yielded is run
  /// later than one that has slept.
  private static let streak: Int = 32

  private let limit: Duration
  private var briefWaits: Int = 0

  package init(limit: Duration) { self.limit = limit }

  /// Returns once `isReady`, or after the limit, or at once if a recent wait was longer than that.
  package func poll(until isReady: () -> Bool) {
    guard briefWaits >= Self.streak else { return }
    let deadline = ContinuousClock.now + limit
    // The thread that brings the news may need this very core.
    while !isReady(), .now < deadline { sched_yield() }
  }

  package mutating func noteWait(since start: ContinuousClock.Instant) {
    briefWaits = start.duration(to: .now) < limit ? briefWaits + 1 : 0
  }
}
