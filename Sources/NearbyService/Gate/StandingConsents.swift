import NearbySystem

/// Consents that hold for more than one request. Each lapses once its peer has been silent for a day.
struct StandingConsents<Key: Hashable, Terms> {
  private let limit: Int
  private var entries: [Key: (terms: Terms, lastHeard: Moment)] = [:]

  /// Past `limit`, the one that has been silent longest is dropped.
  init(limit: Int) { self.limit = limit }

  func entry(for key: Key, at now: Moment) -> (terms: Terms, hasLapsed: Bool)? {
    entries[key].map { ($0.terms, now.time(since: $0.lastHeard) > ServiceLimits.longestConsent) }
  }

  /// Stores a consent, or renews one whose peer has been heard.
  mutating func grant(_ terms: Terms, to key: Key, at now: Moment) {
    entries[key] = (terms, now)
    guard entries.count > limit else { return }
    if let oldest = entries.min(by: { $0.value.lastHeard.steady < $1.value.lastHeard.steady }) {
      revoke(oldest.key)
    }
  }

  mutating func revoke(_ key: Key) { entries[key] = nil }
}

/// A time by both clocks. The calendar's can be set back, and the steady one stands still in a paused virtual machine.
struct Moment: Sendable {
  var steady: ContinuousClock.Instant
  var calendar: Duration

  static var now: Moment { Moment(steady: .now, calendar: .milliseconds(Timestamp.now.milliseconds)) }

  /// By whichever clock has gone further.
  func time(since earlier: Moment) -> Duration { max(steady - earlier.steady, calendar - earlier.calendar) }
}
