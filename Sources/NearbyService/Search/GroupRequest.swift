import NearbyTransfer

/// Recipients as the user wrote them, of which some may stand for many devices. It does no I/O and reads no clock.
package struct GroupRequest: Sendable {
  /// Who decides on the devices that the user has not named one by one.
  package enum Consent: Sendable {
    case everyone
    case knownOnly
    /// Is given the whole list, and throws unless all on it are meant.
    case confirming(@Sendable ([RemoteDevice]) async throws -> Void)
  }

  /// Names, IDs, addresses, and patterns of names with `*` and `?`.
  package var texts: [String]
  /// Whether every receiver is meant, except this device's own.
  package var takesAll: Bool = false
  package var consent: Consent = .knownOnly
  /// Whether to look for all of the search time, rather than until no more receivers answer.
  package var looksThroughout: Bool = false

  package init(_ texts: [String]) { self.texts = texts }

  /// False when it surely names each recipient by itself.
  package var mayBeGroup: Bool { takesAll || texts.contains(where: DeviceName.isPattern) }

  /// Those of the texts that are patterns. A known device of exactly that name wins.
  func patterns(given known: KnownDevices) -> [String] {
    texts.filter { DeviceName.isPattern($0) && known.matching(.label($0)).isEmpty }
  }

  func members(among listed: [RemoteDevice], patterns: [String]) -> [RemoteDevice] {
    listed.filter { device in
      takesAll && !device.isThisDevice || patterns.contains { DeviceName.pattern($0, matches: device.name) }
    }
  }

  func takes(_ member: RemoteDevice) -> Bool {
    guard case .knownOnly = consent else { return true }
    return member.isKnown || member.isThisDevice
  }

  /// In the order of the texts. A pattern that stands for nobody is a recipient that fails.
  func recipients(among taken: [RemoteDevice], patterns: [String]) -> [Recipient] {
    let written = texts.flatMap { text -> [Recipient] in
      guard patterns.contains(text) else { return [Recipient(text)] }
      let matches = taken.filter { DeviceName.pattern(text, matches: $0.name) }
      return matches.isEmpty ? [Recipient(kind: .unmatched(pattern: text))] : matches.map(Recipient.init)
    }
    return written + (takesAll ? taken.map(Recipient.init) : [])
  }
}

extension DeviceName {
  private struct Letter: ItemPattern {
    let written: Character

    func matches(_ letter: Character) -> Bool { written == "?" || written == letter }
  }

  static func isPattern(_ text: String) -> Bool { text.contains("*") || text.contains("?") }

  static func pattern(_ pattern: String, matches name: String) -> Bool {
    WildcardSequence(steps: folded(pattern).map { $0 == "*" ? .anyRun : .one(Letter(written: $0)) })
      .matches(ArraySlice(folded(name)))
  }
}
