import Nearby

/// A name, and the key that was met behind it.
struct KnownDevice: Equatable, Sendable {
  let id: DeviceID
  /// Nil for a device that was trusted by its ID and has not been met yet.
  var name: String?
  /// Whether its offers are accepted without asking.
  var isTrusted: Bool = false
  /// Where it last took a transfer.
  var address: PeerAddress?
  /// Whether it is a LocalSend device. Its ID is then its certificate's fingerprint, and it is never trusted.
  var speaksLocalSend: Bool = false
  /// Fields that a later version stored, kept as they were.
  var otherFields: [String] = []

  func isNamed(_ other: String) -> Bool { name.map { DeviceName.matches($0, other) } ?? false }
}

/// The devices that this user has sent to or trusts, oldest first.
///
/// One key may have several entries, because one machine can run receivers under several names.
struct KnownDevices: Equatable, Sendable {
  private(set) var entries: [KnownDevice] = []

  func trusts(_ id: DeviceID) -> Bool { entries.contains { $0.id == id && $0.isTrusted } }

  /// The first key that was met behind `name`.
  func owner(of name: String) -> KnownDevice? { entries.first { $0.isNamed(name) } }

  /// Whether `peer` bears a name that is remembered only under other keys.
  func suspects(_ peer: Peer) -> Bool {
    let bearers = entries.filter { $0.isNamed(peer.name) }
    return !bearers.isEmpty && !bearers.contains { $0.id == peer.id }
  }

  /// The entries whose ID the selector gives or begins; failing that, those with its name.
  func matching(_ selector: PeerSelector) -> [KnownDevice] {
    switch selector {
    case .id(let id):
      return entries.filter { $0.id == id }
    case .label(let label):
      let byID = entries.filter { PeerSelector.label(label, begins: $0.id) }
      return byID.isEmpty ? entries.filter { $0.isNamed(label) } : byID
    case .address(let address):
      return entries.filter { $0.address == address }
    case .host:
      return []
    }
  }

  /// Notes a receiver that took an offer. That never makes it a trusted sender.
  mutating func remember(
    _ id: DeviceID, named name: String, at address: PeerAddress, speaksLocalSend: Bool = false
  ) {
    let index = entry(for: id, named: name)
    (entries[index].address, entries[index].speaksLocalSend) = (address, speaksLocalSend)
  }

  mutating func trust(_ id: DeviceID, named name: String?) {
    if name != nil || !entries.contains(where: { $0.id == id }) { _ = entry(for: id, named: name) }
    for index in entries.indices where entries[index].id == id { entries[index].isTrusted = true }
  }

  mutating func forget(_ id: DeviceID) { entries.removeAll { $0.id == id } }

  /// The position of the entry for this key and name, which is added if there is none.
  private mutating func entry(for id: DeviceID, named name: String?) -> Int {
    if let name, let index = entries.firstIndex(where: { $0.id == id && $0.isNamed(name) }) { return index }
    // An entry that gains a name moves to the end, so that it cannot take the name from an older owner.
    var entry = KnownDevice(id: id, isTrusted: trusts(id))
    if let index = entries.firstIndex(where: { $0.id == id && $0.name == nil }) {
      entry = entries.remove(at: index)
    }
    entry.name = name
    entries.append(entry)
    return entries.count - 1
  }
}
