import Nearby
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

  /// A key that was met under one name does not join a pattern's group by taking another, unless it is trusted.
  func members(among listed: [RemoteDevice], patterns: [String], known: KnownDevices) -> [RemoteDevice] {
    listed.filter { takesAll && !$0.isThisDevice || Self.fits($0.name, patterns) }.map { device in
      var member = device
      let isMeant = known.entries.contains { $0.id == device.id && Self.fits($0.name, patterns) }
      member.isKnown = device.isKnown && (takesAll || device.isTrusted || isMeant)
      return member
    }
  }

  func takes(_ member: RemoteDevice) -> Bool {
    guard case .knownOnly = consent else { return true }
    return member.isKnown || member.isThisDevice
  }

  /// The known devices that the group stands for, and that nothing else in the request will reach.
  ///
  /// "All" means receivers, so it leaves out a device that has only been trusted, or fetched from.
  func absent(from taken: [RemoteDevice], patterns: [String], known: KnownDevices, ownID: DeviceID)
    -> [RemoteDevice]
  {
    let named = texts.filter { !patterns.contains($0) }.compactMap(PeerSelector.init).flatMap(known.matching)
    var absent: [RemoteDevice] = []
    for entry in known.entries where entry.name != nil && !named.contains(entry) {
      let isMeant = Self.fits(entry.name, patterns) || (takesAll && entry.hasReceived && entry.id != ownID)
      if isMeant, !(taken + absent).contains(where: entry.isAccountedFor) {
        absent.append(RemoteDevice(entry))
      }
    }
    return absent
  }

  /// In the order of the texts. An absent device, or a pattern that stands for nobody, is a recipient that fails.
  func recipients(among taken: [RemoteDevice], absent: [RemoteDevice], patterns: [String]) -> [Recipient] {
    let group = taken.map { Recipient(kind: .member($0)) } + absent.map { Recipient(kind: .absent($0)) }
    let written = texts.flatMap { text -> [Recipient] in
      guard patterns.contains(text) else { return [Recipient(text)] }
      let matches = group.filter { Self.fits($0.device.name, [text]) }
      return matches.isEmpty ? [Recipient(kind: .unmatched(pattern: text))] : matches
    }
    return written + (takesAll ? group : [])
  }

  private static func fits(_ name: String?, _ patterns: [String]) -> Bool {
    name.map { name in patterns.contains { DeviceName.pattern($0, matches: name) } } ?? false
  }
}

extension KnownDevice {
  /// A sharer is stored with the address at which its receiver would listen, so its places tell it apart.
  fileprivate var hasReceived: Bool {
    guard let address else { return false }
    let hasOnlyShared = !places.isEmpty && places.allSatisfy { $0.hasSuffix(":\(Role.sharer.defaultPort)") }
    return !hasOnlyShared || address.port != Role.receiver.defaultPort
  }

  /// Whether `device` is the receiver that this entry stands for: under its name with any known key, or renamed.
  /// It also stands in for a numbered receiver that once ran beside it.
  fileprivate func isAccountedFor(by device: RemoteDevice) -> Bool {
    if isNamed(device.name) { return device.isKnown || device.id == id }
    if device.id == id, let name, DeviceName.isNumbered(name, after: device.name) { return true }
    return device.id == id && (address == nil || device.addresses.contains { $0.port == address?.port })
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
