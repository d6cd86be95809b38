/// Whether a link has enough to carry that a path is worth raising for it, or keeping. It reads no clock.
struct PathDemand {
  private var lastTotal: Int64
  private var lastBusy: ContinuousClock.Instant
  /// What the link had written when its present spell of work began, and what it has now.
  private var spell: (start: Int64, end: Int64)
  private var now: ContinuousClock.Instant

  init(written: Int64, received: Int64, at now: ContinuousClock.Instant) {
    (lastTotal, lastBusy, spell, self.now) = (written + received, now, (written, written), now)
  }

  /// `waiting` is the part of `written` that has yet to reach the peer.
  mutating func note(written: Int64, waiting: Int64, received: Int64, at now: ContinuousClock.Instant) {
    if max(waiting, written + received - lastTotal) >= Limits.promptSize { lastBusy = now }
    (lastTotal, spell.end, self.now) = (written + received, written, now)
    if !isBusy { spell.start = written }
  }

  var isBusy: Bool { now - lastBusy < Limits.pauseInWork }

  var isOver: Bool { now - lastBusy >= Limits.raisedPathIdle }

  /// Whether this end is sending much. `remaining` is what the program has left to send, if it knows.
  func callsForPath(remaining: UInt64?) -> Bool {
    let sent = UInt64(spell.end - spell.start)
    return sent >= Limits.slowBatchSize && remaining ?? sent >= Limits.worthRaising
  }
}
