import Foundation

/// Every bound of this module: its reason, and what happens when it is reached.
enum MultipeerLimits {
  /// A display name is one DNS label. A longer one is cut.
  static let nameBytes: Int = 63
  /// Unsent messages for one peer: two of the largest. Then `send` blocks.
  static let unsentMessageBytes: Int = 32 << 20
  /// What a queued message or write costs beyond its bytes, so that empty ones are bounded too.
  static let overhead: Int = 128
  /// How long `send` blocks. Then it throws, which frees two peers that each send from their delegate.
  static let sendWait: TimeInterval = 10
  /// Unreliable messages that have yet to reach the socket. Then the oldest is dropped.
  static let unsentDatagrams: Int = 1024
  /// What one end of a stream holds: one batch of a link. Then the writer blocks.
  static let streamBytes: Int = 256 << 10
  /// How long `disconnect` goes on sending what was queued. The rest is dropped.
  static let flush: Duration = .seconds(2)
  /// How long a peer waits for the certificate handler. Then it is refused.
  static let certificateWait: TimeInterval = 10
  /// How often the picker looks whether the delegate has heard of a new peer: too short for a person to notice.
  static let catchUpPause: Duration = .milliseconds(10)
  /// Apple's time for an invitation that names none.
  static let invitationWait: TimeInterval = 30
  /// A year: a longer time, such as `.infinity`, means no limit.
  static let longestInvitationWait: TimeInterval = 365 * 86400
}
