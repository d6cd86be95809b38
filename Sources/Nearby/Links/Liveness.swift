/// Decides, once per heartbeat, whether a link is alive and whether it must show that it is.
struct Liveness {
  enum Verdict: Equatable { case well, sendKeepAlive, sendPing, lost }

  /// The bytes that a link has written, and how many of them have reached the other machine.
  struct SendQueue {
    let written: Int64
    let delivered: Int64
  }

  /// What has come and gone since the last beat. The hot path reads no clock.
  var heardCount: Int = 0
  var hasSpoken: Bool = false
  /// Set before a beat at which nothing has been heard.
  var sending: SendQueue?
  private var earlierSending: SendQueue?
  private var lastBeat: ContinuousClock.Instant
  private var deadline: ContinuousClock.Instant

  init(now: ContinuousClock.Instant) {
    lastBeat = now
    deadline = now + Limits.silence
  }

  mutating func beat(now: ContinuousClock.Instant) -> Verdict {
    defer { (lastBeat, heardCount, hasSpoken, earlierSending) = (now, 0, false, sending.take()) }
    if now - lastBeat > Limits.heartbeat * 3 {
      // This end was asleep or stopped. The silence was its own, but the peer has probably given up.
      deadline = now + Limits.proofOfLife
      return .sendPing
    }
    if heardCount > 0 || isDrainingLongQueue { deadline = now + Limits.silence }
    // The margin keeps a beat that comes a little early from costing a whole period.
    if now + Limits.heartbeat / 4 >= deadline { return .lost }
    return hasSpoken ? .well : .sendKeepAlive
  }

  /// The acknowledgements that the peer's keep-alives need wait in that queue too, so none may come.
  /// A short queue proves nothing: the kernel of a stopped peer empties it as well.
  private var isDrainingLongQueue: Bool {
    guard let sending, let earlierSending else { return false }
    return sending.delivered > earlierSending.delivered && sending.delivered < earlierSending.written
  }
}
