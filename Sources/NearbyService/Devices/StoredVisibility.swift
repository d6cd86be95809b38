package import NearbySystem

/// Who the user has said may reach their receivers, kept for those that start later.
///
/// After its version line, each line is a rule: when it holds, then who may come. Rules of a later version are kept.
///
///     nearby-visibility 1
///     always everyone
///     until 1798700000 off
///     network 192.168.1.0/24@3ca62f0011aa everyone
///     elsewhere trusted
package struct StoredVisibility: Sendable, Equatable {
  private struct Interval: Equatable {
    let visibility: Receiver.Visibility
    /// In seconds since 1970.
    let end: Int64
  }

  /// The last setting that had no time, if there was one.
  package private(set) var lasting: Receiver.Visibility?

  /// Where `everyone` holds for a receiver that goes by networks.
  package private(set) var networks: OpenNetworks = OpenNetworks()

  private var interval: Interval?
  private var otherRules: [[String]] = []

  /// - Throws: `NearbyError` with the code `damagedFile` or `systemFailure`.
  package static func load(from settings: SettingsFolder) async throws -> StoredVisibility {
    try await load(from: file(in: settings))
  }

  /// Stores a setting, for `time` or for good. One for good is also the user's word on the networks `here`.
  package static func store(
    _ visibility: Receiver.Visibility, for time: Duration?, on here: [JoinedNetwork],
    in settings: SettingsFolder
  )
    async throws
  {
    try await update(file(in: settings)) { stored in
      stored.set(visibility, for: time, at: .now)
      if time ?? TimeSpan.forever >= TimeSpan.forever {
        stored.networks.set(here, open: visibility == .everyone)
      }
    }
  }

  /// Stores the first networks that a receiver runs on as open, unless the user has had their say meanwhile.
  package static func storeFirst(_ here: [JoinedNetwork], in settings: SettingsFolder) async throws {
    try await update(file(in: settings)) { if $0.networks.awaitsFirst { $0.networks.set(here, open: true) } }
  }

  /// The setting that holds before ``lasting`` does again, and for how long.
  package func interval(at now: Timestamp) -> (visibility: Receiver.Visibility, timeLeft: Duration)? {
    guard let interval, interval.end > now.seconds else { return nil }
    return (interval.visibility, min(.seconds(interval.end) - .seconds(now.seconds), TimeSpan.forever))
  }

  /// A setting for a time outlasts a restart only if it keeps more out, so a restart never opens a receiver.
  mutating func set(_ visibility: Receiver.Visibility, for time: Duration?, at now: Timestamp) {
    interval = nil
    guard let time, time < TimeSpan.forever else {
      lasting = visibility
      return
    }
    guard visibility != .everyone, visibility != lasting, lasting != .off else { return }
    interval = Interval(visibility: visibility, end: now.seconds + Int64(time.seconds.rounded(.up)))
  }

  private static func file(in settings: SettingsFolder) -> SmallFile {
    SmallFile(settings.path.appending("visibility"))
  }
}

extension StoredVisibility: StoredText {
  static let heading: String = "nearby-visibility"
  static let version: Int = 1
  static let empty: StoredVisibility = StoredVisibility()
  static let effectOfRemoval: String = "be visible to everyone here"

  var lines: [[String]] {
    [
      lasting.map { ["always", $0.rawValue] },
      interval.map { ["until", "\($0.end)", $0.visibility.rawValue] },
    ]
    .compactMap { $0 } + networks.marks.map { ["network", $0, "everyone"] }
      + (networks.awaitsFirst ? [] : [["elsewhere", "trusted"]]) + otherRules
  }

  /// Every rule ends with who may come, so a mistyped line cannot pass for a later version's.
  mutating func read(line words: [String]) -> Bool {
    guard let visibility = words.last.flatMap({ Receiver.Visibility(rawValue: $0.lowercased()) }) else {
      return false
    }
    switch (words[0].lowercased(), words.count) {
    case ("always", 2): lasting = visibility
    case ("until", 3):
      guard let end = Int64(words[1]) else { return false }
      interval = Interval(visibility: visibility, end: end)
    case ("network", 3) where visibility == .everyone: networks.open([words[1].lowercased()])
    case ("elsewhere", 2) where visibility == .trusted: networks.open([])
    case ("always", _), ("until", _), ("network", _), ("elsewhere", _), (_, ...2): return false
    default: otherRules.append(words)
    }
    return true
  }
}
