import NearbyFiles

/// Spaces writes out to keep a rate. It has no clock of its own.
package struct Pacer {
  /// How much lost time is made up for: enough for late wake-ups, too little for a burst after a pause.
  private static let slack: Duration = .milliseconds(50)

  private let bytesPerSecond: Double
  private var paidUntil: ContinuousClock.Instant?

  package init(bytesPerSecond: UInt64) { self.bytesPerSecond = Double(max(bytesPerSecond, 1)) }

  /// A twentieth of a second's worth, so that progress stays smooth at a low rate.
  package var blockBytes: Int { Int(min(max(bytesPerSecond / 20, 512), Double(FileLimits.blockBytes))) }

  /// When `count` more bytes may go, or nil for at once.
  package mutating func schedule(_ count: Int, at now: ContinuousClock.Instant) -> ContinuousClock.Instant? {
    let due = max(paidUntil ?? now, now - Self.slack) + .seconds(Double(count) / bytesPerSecond)
    paidUntil = due
    return due > now ? due : nil
  }
}
