/// Decides, once per heartbeat, whether a link is alive and whether it must show that it is.
struct Liveness {
  enum Verdict: Equatable { case well, sendKeepAlive, sendPing, lost }

  /// What has come and gone since the last beat. The hot path reads no clock.
  var heardCount: Int = 0
  var hasSpoken: Bool = false
  /// Set before a beat at which nothing has been heard.
  var progress: LinkProgress?
  private var earlierProgress: LinkProgress?
  private var lastBeat: ContinuousClock.Instant
  private var deadline: ContinuousClock.Instant

  init(now: ContinuousClock.Instant) {
    lastBeat = now
    deadline = now + Limits.silence
  }

  mutating func beat(now: ContinuousClock.Instant) -> Verdict {
    defer { (lastBeat, heardCount, hasSpoken, earlierProgress) = (now, 0, false, progress.take()) }
    if now - lastBeat > Limits.heartbeat * 3 {
      // This end was asleep or stopped. The silence was its own, but the peer has probably given up.
      deadline = now + Limits.proofOfLife
      return .sendPing
    }
    if heardCount > 0 || isReceivingOutOfOrder || isDrainingLongQueue { deadline = now + Limits.silence }
    // The margin keeps a beat that comes a little early from costing a whole period.
    if now + Limits.heartbeat / 4 >= deadline { return .lost }
    return hasSpoken ? .well : .sendKeepAlive
  }

  /// Whether packets keep coming behind a lost one. A single one may only be a repeat.
  var isReceivingOutOfOrder: Bool {
    guard let progress, let earlierProgress else { return false }
    return progress.receivedPackets &- earlierProgress.receivedPackets > 1
  }

  /// The acknowledgements that the peer's keep-alives need wait in that queue too, so none may come.
  /// A short queue proves nothing: the kernel of a stopped peer empties it as well.
  private var isDrainingLongQueue: Bool {
    guard let progress, let earlierProgress else { return false }
    return progress.bytesSent(since: earlierProgress) > 0 && progress.delivered < earlierProgress.written
  }
}
