/// How long a sender may still redial. It reads no clock.
struct RedialClock {
  private let retryTime: Duration
  private var deadline: ContinuousClock.Instant?
  private var furthestAtLastLoss: UInt64 = 0

  init(retryTime: Duration) {
    self.retryTime = retryTime
  }

  var hasBegun: Bool { deadline != nil }

  /// Returns the time left, or nil to give up.
  ///
  /// The time starts afresh only if the transfer has come further since the last loss. Otherwise a link
  /// that always breaks at the same place would be redialled for ever.
  mutating func linkLost(at now: ContinuousClock.Instant, furthest: UInt64) -> Duration? {
    if deadline == nil || furthest > furthestAtLastLoss { deadline = now + retryTime }
    furthestAtLastLoss = furthest
    return deadline.flatMap { $0 > now ? $0 - now : nil }
  }
}
