public import Nearby
public import NearbyTransfer

/// A name, and the key that was met behind it.
public struct KnownDevice: Hashable, Sendable {
  /// A folder for one trusted device alone.
  public struct OwnFolder: Hashable, Sendable {
    /// An absolute path.
    public let path: LocalPath
    /// Whether the device may mirror unasked, there and nowhere else.
    public let allowsMirrors: Bool

    /// Makes one, for ``KnownDeviceStore/trust(_:named:in:)``.
    public init(_ path: LocalPath, allowsMirrors: Bool = false) {
      (self.path, self.allowsMirrors) = (path, allowsMirrors)
    }
  }

  /// The hash of its key.
  public let id: DeviceID
  /// Nil for a device that was trusted by its ID and has not been met yet.
  public internal(set) var name: String?
  /// Whether its offers are accepted without asking.
  public internal(set) var isTrusted: Bool
  /// Where a receiver with ``Receiver/Options/usesDeviceFolders`` saves what it sends.
  public internal(set) var ownFolder: OwnFolder?
  /// Where it last took a transfer.
  public internal(set) var address: PeerAddress?
  /// The protocol by which it showed the key. Only our own proves a sender's, so no other is ever trusted.
  public internal(set) var protocolName: ProtocolName
  /// The addresses and hosts at which this key was the last to answer, as `HOST:PORT`. The latest comes last.
  var places: [String] = []
  /// Where its receiver would listen, if it has called from beyond a router, which discovery does not cross.
  var wayBack: PeerAddress?
  /// Fields that a later version stored, kept as they were.
  var otherFields: [String] = []

  /// Makes an entry, for ``KnownDeviceStore/init(holding:)``.
  public init(
    id: DeviceID, name: String? = nil, isTrusted: Bool = false, address: PeerAddress? = nil,
    protocolName: ProtocolName = .nearby
  ) {
    self.id = id
    self.name = name
    self.isTrusted = isTrusted
    self.address = address
    self.protocolName = protocolName
  }

  /// Where to dial it when discovery does not see it.
  var lastAddresses: [PeerAddress] { [address, wayBack == address ? nil : wayBack].compactMap { $0 } }

  func isNamed(_ other: String) -> Bool { name.map { DeviceName.matches($0, other) } ?? false }
}

/// The devices that this user has sent to or trusts, oldest first.
///
/// One key may have several entries, because one machine can run receivers under several names.
package struct KnownDevices: Equatable, Sendable {
  package internal(set) var entries: [KnownDevice]

  package init(entries: [KnownDevice] = []) { self.entries = entries }

  func trusts(_ id: DeviceID) -> Bool { entries.contains { $0.id == id && $0.isTrusted } }

  /// Those that were met by one of `protocols`. A name that another protocol has is then nobody's.
  func restricted(to protocols: [ProtocolName]) -> KnownDevices {
    KnownDevices(entries: entries.filter { protocols.contains($0.protocolName) })
  }

  /// The same devices, each on another port of its last host.
  func atPort(_ port: UInt16) -> KnownDevices {
    var moved = self
    for index in entries.indices {
      moved.entries[index].address = entries[index].address.flatMap { PeerAddress(host: $0.host, port: port) }
      moved.entries[index].wayBack = entries[index].wayBack.flatMap { PeerAddress(host: $0.host, port: port) }
    }
    return moved
  }

  /// The entries whose ID the selector gives or begins; failing that, those with its name.
  package func matching(_ selector: PeerSelector) -> [KnownDevice] {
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

  mutating func trust(_ id: DeviceID, named name: String?, in folder: KnownDevice.OwnFolder? = nil) {
    let name = name == Peer.withheldName ? nil : name
    if name != nil || !entries.contains(where: { $0.id == id }) { _ = entry(for: id, named: name) }
    for index in entries.indices where entries[index].id == id {
      (entries[index].isTrusted, entries[index].ownFolder) = (true, folder ?? entries[index].ownFolder)
    }
  }

  package func ownFolder(of id: DeviceID?) -> KnownDevice.OwnFolder? {
    entries.lazy.filter { $0.id == id && $0.isTrusted }.compactMap(\.ownFolder).first
  }

  mutating func forget(_ id: DeviceID) { entries.removeAll { $0.id == id } }

  /// The key that `text` stands for: a whole ID, or a known device's name or the start of its ID.
  ///
  /// - Throws: `NearbyError` with the code `invalidArgument`. A stranger's name is only its claim.
  package func reader(named text: String) throws -> DeviceID {
    if let selector = PeerSelector(text), !selector.isAddress,
      let id = try RecipientChoice(selector, known: restricted(to: [.nearby])).expectedID
    {
      return id
    }
    throw NearbyError(.invalidArgument, "'\(text)' is no known device", cause: FailureCause.unknownDevice)
  }

  /// The position of the entry for this key and name, which is added if there is none.
  mutating func entry(for id: DeviceID, named name: String?) -> Int {
    if let name, let index = entries.firstIndex(where: { $0.id == id && $0.isNamed(name) }) { return index }
    // An entry that gains a name moves to the end, so that it cannot take the name from an older owner.
    var entry = KnownDevice(id: id, isTrusted: trusts(id))
    entry.ownFolder = ownFolder(of: id)
    if let index = entries.firstIndex(where: { $0.id == id && $0.name == nil }) {
      entry = entries.remove(at: index)
    }
    entry.name = name
    entries.append(entry)
    return entries.count - 1
  }
}
