/// Decides, once per heartbeat, whether a link is alive and whether it must show that it is.
struct Liveness {
  enum Verdict: Equatable { case well, sendKeepAlive, sendPing, lost }

  /// Set when bytes come, and when bytes go. The hot path reads no clock.
  var hasHeard: Bool = false
  var hasSpoken: Bool = false
  private var lastBeat: ContinuousClock.Instant
  private var deadline: ContinuousClock.Instant

  init(now: ContinuousClock.Instant) {
    lastBeat = now
    deadline = now + Limits.silence
  }

  mutating func beat(now: ContinuousClock.Instant) -> Verdict {
    defer { (lastBeat, hasHeard, hasSpoken) = (now, false, false) }
    if now - lastBeat > Limits.heartbeat * 3 {
      // This end was asleep or stopped. The silence was its own, but the peer has probably given up.
      deadline = now + Limits.proofOfLife
      return .sendPing
    }
    if hasHeard { deadline = now + Limits.silence }
    // The margin keeps a beat that comes a little early from costing a whole period.
    if now + Limits.heartbeat / 4 >= deadline { return .lost }
    return hasSpoken ? .well : .sendKeepAlive
  }
}
