import Nearby

/// Decides whether a call whose link has ended dials again, when, and for how long. It reads no clock.
struct Redialling {
  struct Plan: Equatable {
    /// A random part of it is taken, so that callers who were turned away together do not come back together.
    var pause: ClosedRange<Duration>
    /// How long the peer may still be looked for, the pause included.
    var timeLeft: Duration
    /// Whether the program that has just answered will not do any more.
    var avoidsPeer: Bool
    /// False while the request only waits for its turn.
    var isLinkLost: Bool
  }

  /// False for a stream, which cannot be read a second time.
  var isResumable: Bool = true
  /// Whether a peer that says that it is being shut down is expected back.
  var outlastsShutdown: Bool = false
  /// Whether a peer that has no room is waited for from the start, and not only once a link was lost.
  var waitsForRoom: Bool = false

  private var clock: RedialClock

  init(for retryTime: Duration) { clock = RedialClock(retryTime: retryTime) }

  /// - Throws: The error with which the call ends, unless a new link may mend `error` in time.
  mutating func plan(
    after error: NearbyError, with peer: RemoteDevice, at now: ContinuousClock.Instant, furthest: UInt64
  ) throws -> Plan {
    let reason = error.peerReason
    let isQueueing = waitsForRoom && reason == .noRoom
    if clock.hasBegun, [.peerNotFound, .unreachable].contains(error.code) {
      throw NearbyError.linkLost(to: peer)
    }
    guard
      error.meansLostLink || isQueueing || (reason == .shutDown && outlastsShutdown && isResumable)
        || (clock.hasBegun && [.otherFolder, .noRoom].contains(reason))
    else { throw error }
    guard isResumable else { throw NearbyError.streamCut(with: peer) }
    guard let left = clock.linkLost(at: now, furthest: furthest) else {
      throw isQueueing ? error : NearbyError.linkLost(to: peer)
    }
    // A peer that has just spoken would only say the same.
    let least = reason == nil ? .zero : min(left, ServiceLimits.redialPauses.lowerBound)
    return Plan(
      pause: least...(isQueueing ? min(left, ServiceLimits.redialPauses.upperBound) : least), timeLeft: left,
      avoidsPeer: [.otherFolder, .shutDown].contains(reason), isLinkLost: !isQueueing)
  }
}

/// How long a call may still redial. It reads no clock.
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
