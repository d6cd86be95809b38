import Nearby

/// Decides whether a call whose link has ended dials again, and for how long. It reads no clock.
struct Redialling {
  /// False for a stream, which cannot be read a second time.
  var isResumable: Bool = true
  /// Whether a peer that says that it is being shut down is expected back.
  var outlastsShutdown: Bool = false
  /// Whether a peer that has no room is waited for from the start, and not only once a link was lost.
  var waitsForRoom: Bool = false

  private let retryTime: Duration
  private var deadline: ContinuousClock.Instant?
  private var furthestAtLastLoss: UInt64 = 0

  init(for retryTime: Duration) { self.retryTime = retryTime }

  /// Whether `error` only says that the request has to wait for its turn.
  func isQueueing(after error: NearbyError) -> Bool { waitsForRoom && error.peerReason == .noRoom }

  /// How long the peer may still be looked for, once a link has ended with `error`.
  ///
  /// The time starts afresh only if the transfer has come further since the last loss. Otherwise a link that always
  /// breaks at the same place would be redialled for ever.
  ///
  /// - Throws: The error with which the call ends, unless a new link may mend `error` in time.
  mutating func timeLeft(
    after error: NearbyError, with peer: RemoteDevice, at now: ContinuousClock.Instant, furthest: UInt64
  ) throws -> Duration {
    let (reason, hasBegun) = (error.peerReason, deadline != nil)
    if hasBegun, [.peerNotFound, .unreachable].contains(error.code) { throw NearbyError.linkLost(to: peer) }
    guard
      error.meansLostLink || isQueueing(after: error)
        || (reason == .shutDown && outlastsShutdown && isResumable)
        || (hasBegun && [.otherFolder, .noRoom].contains(reason))
    else { throw error }
    guard isResumable else { throw NearbyError.streamCut(with: peer) }
    if !hasBegun || furthest > furthestAtLastLoss { deadline = now + retryTime }
    furthestAtLastLoss = furthest
    guard let deadline, deadline > now else { throw isQueueing(after: error) ? error : .linkLost(to: peer) }
    return deadline - now
  }
}
