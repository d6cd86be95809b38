/// The one error type of the Nearby libraries.
///
/// Decide by ``code``, which is stable. ``message`` is for people: it names the peer or file and the
/// cause. It may hold a peer's text, so escape it before it reaches a terminal.
public struct NearbyError: Error, Sendable, CustomStringConvertible {
  /// The kind of failure. Later versions add codes, so a `switch` needs a `default`.
  public struct Code: RawRepresentable, Hashable, Sendable, CustomStringConvertible {
    /// A stable word in snake case, such as `link_lost`.
    public let rawValue: String

    /// Makes a code. Libraries on top of Nearby add their own this way.
    public init(rawValue: String) { self.rawValue = rawValue }

    /// The raw value.
    public var description: String { rawValue }
  }

  /// The kind of failure.
  public let code: Code
  /// What failed and why, in one line.
  public let message: String
  /// The failure behind this one, if there is one.
  public let cause: (any Error)?

  /// Makes an error.
  public init(_ code: Code, _ message: String, cause: (any Error)? = nil) {
    self.code = code
    self.message = message
    self.cause = cause
  }

  /// The message.
  public var description: String { message }
}

extension NearbyError.Code {
  /// An argument breaks a documented rule.
  public static let invalidArgument: Self = Self(rawValue: "invalid_argument")
  /// The operating system or a system library refused.
  public static let systemFailure: Self = Self(rawValue: "system_failure")
  /// This system's security policy forbids what the protocol needs. Trying again is of no use.
  public static let systemPolicy: Self = Self(rawValue: "system_policy")
  /// A stored file cannot be read, and was left as it is.
  public static let damagedFile: Self = Self(rawValue: "damaged_file")
  /// A documented limit was reached.
  public static let limitExceeded: Self = Self(rawValue: "limit_exceeded")
  /// No address of the peer answered.
  public static let unreachable: Self = Self(rawValue: "unreachable")
  /// The peer's identity is not the expected one.
  public static let identityMismatch: Self = Self(rawValue: "identity_mismatch")
  /// The peer said no.
  public static let declined: Self = Self(rawValue: "declined")
  /// The peer did not answer in time.
  public static let timedOut: Self = Self(rawValue: "timed_out")
  /// The peer is not a member of the session.
  public static let notConnected: Self = Self(rawValue: "not_connected")
  /// The link broke or went silent.
  public static let linkLost: Self = Self(rawValue: "link_lost")
  /// The peer left the session.
  public static let peerLeft: Self = Self(rawValue: "peer_left")
  /// This side cancelled.
  public static let cancelled: Self = Self(rawValue: "cancelled")
  /// The peer cancelled. The error's cause is the reason that it gave, which is only its claim.
  public static let cancelledByPeer: Self = Self(rawValue: "cancelled_by_peer")
  /// The peer broke the protocol.
  public static let protocolViolation: Self = Self(rawValue: "protocol_violation")
  /// The port that was asked for belongs to another program.
  public static let portInUse: Self = Self(rawValue: "port_in_use")
  /// The inviter gave up before it was answered.
  public static let withdrawn: Self = Self(rawValue: "withdrawn")
  /// One side's session does not admit the other's identity.
  public static let identityRefused: Self = Self(rawValue: "identity_refused")
  /// One side's session has as many members as it allows.
  public static let sessionFull: Self = Self(rawValue: "session_full")
  /// One side dropped the other from its session.
  public static let dropped: Self = Self(rawValue: "dropped")
  /// One side's session is suspended, and means to come back.
  public static let suspended: Self = Self(rawValue: "suspended")
  /// One side's session was not made with the option that this needs.
  public static let unsupported: Self = Self(rawValue: "unsupported")
  /// A message does not hold the value that it should.
  public static let undecodable: Self = Self(rawValue: "undecodable")
}
