/// A change in how a peer stands with a session.
public struct SessionEvent: Sendable {
  /// How a peer stands with a session.
  public enum State: Hashable, Sendable {
    /// It has proven its identity, and one side has yet to agree.
    case connecting
    /// It is a member, and can be sent to.
    case connected
    /// It is not a member now.
    case notConnected
  }

  /// The peer that changed.
  public let peer: Peer
  /// Its new state.
  public let state: State
  /// Why it is not connected, and nil in the other states.
  ///
  /// The usual codes are `peerLeft`, `linkLost`, `suspended`, `dropped`, `declined`, `timedOut`,
  /// `identityRefused`, `sessionFull`, and `cancelled` when this side left or gave up.
  public let reason: NearbyError?

  /// Makes an event, as a test or a preview needs.
  public init(peer: Peer, state: State, reason: NearbyError? = nil) {
    self.peer = peer
    self.state = state
    self.reason = reason
  }
}

/// One step of ``Session/activity``.
///
/// Later versions may add cases, so a `switch` needs an `@unknown default`.
@nonexhaustive
public enum SessionActivity: Sendable {
  /// A peer's state has changed.
  case event(SessionEvent)
  /// A connected peer has sent a message.
  case message(Message)
}
