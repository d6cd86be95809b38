public import Nearby
import NearbySystem

/// Another device, whichever protocol it speaks: one that is seen nearby, or the other end of a transfer.
public struct RemoteDevice: Hashable, Sendable, CustomStringConvertible {
  /// Its own claim, so escape it before it reaches a terminal or a page.
  public internal(set) var name: String
  /// The hash of its key: proven in a transfer, only claimed in a list. Nil where it shows none, as a browser.
  public let id: DeviceID?
  /// How it is reached.
  public let protocolName: ProtocolName
  /// Where it is reached, the most promising first.
  public package(set) var addresses: [PeerAddress]

  /// Whether it is among the known devices.
  public internal(set) var isKnown: Bool = false
  /// Whether its offers are accepted without asking.
  public internal(set) var isTrusted: Bool = false
  /// The folder that it has been given with its trust, if any.
  public internal(set) var ownFolder: KnownDevice.OwnFolder?
  /// Whether it has this device's own key.
  public internal(set) var isThisDevice: Bool = false
  /// The key that is remembered under its name, when that is not its own. Warn the user of it.
  public internal(set) var rememberedNamesake: DeviceID?

  /// The key that last answered at the address that the user gave, when that is not its own. Warn the user of it.
  public var rememberedAtAddress: DeviceID? { predecessor?.id }

  var predecessor: KnownDevices.Predecessor?
  /// Whether it was trusted by its ID, and its name has yet to be stored.
  var awaitsName: Bool = false
  /// Whether it has not told its name, so that ``name`` is at best the one remembered for its key.
  var withholdsName: Bool = false
  /// Tells apart the running programs that share ``id``, where the protocol can.
  package var instance: UInt64?
  /// The ID under which it claims to speak our own protocol too.
  package var nearbyID: DeviceID?

  /// Makes a device, as for a test of a user interface.
  public init(
    name: String, id: DeviceID?, protocolName: ProtocolName = .nearby, addresses: [PeerAddress] = []
  ) {
    self.name = name
    self.id = id
    self.protocolName = protocolName
    self.addresses = addresses
  }

  init(_ peer: Peer, at addresses: [PeerAddress]) {
    self.init(name: peer.name, id: peer.id, addresses: addresses)
    (instance, withholdsName) = (peer.instance, peer.name == Peer.withheldName)
  }

  /// A known device, as it was last met. One that has not been met has an empty name.
  public init(_ known: KnownDevice) {
    self.init(
      name: known.name ?? "", id: known.id, protocolName: known.protocolName,
      addresses: known.address.map { [$0] } ?? [])
    (isKnown, isTrusted, ownFolder) = (true, known.isTrusted, known.isTrusted ? known.ownFolder : nil)
  }

  /// What tells it from others of its name: its short ID, or else its protocol.
  public var tag: String { id?.short ?? protocolName.rawValue }

  /// Its name and ``tag``.
  public var description: String { "\(name) (\(tag))" }

  /// Whether its name, or the address that led to it, is remembered under another key.
  var hasAnotherKey: Bool { rememberedNamesake != nil || predecessor != nil }

  /// Whether both are one running program, reached by one protocol.
  package func isSame(as other: RemoteDevice) -> Bool {
    guard (protocolName, id, instance) == (other.protocolName, other.id, other.instance) else { return false }
    return instance != nil || addresses.contains(where: other.addresses.contains)
  }

  /// Whether this is `other` under another protocol: by its own account, or by name and address.
  ///
  /// A false account hides nobody but the device that gives it.
  func isAlso(_ other: RemoteDevice) -> Bool {
    guard DeviceName.matches(name, other.name) else { return false }
    let hosts = addresses.map(\.host)
    return (nearbyID != nil && nearbyID == other.id)
      || other.addresses.contains { hosts.contains($0.host) }
  }
}

extension KnownDevices {
  /// `device`, with what is known of it.
  package func recognising(_ device: RemoteDevice, ownID: DeviceID? = nil) -> RemoteDevice {
    func isItsKey(_ entry: KnownDevice) -> Bool {
      entry.id == device.id && entry.protocolName == device.protocolName
    }
    var device = naming(device)
    let bearers = entries.filter { $0.isNamed(device.name) }
    device.isKnown = entries.contains(where: isItsKey)
    device.isTrusted = entries.contains { isItsKey($0) && $0.isTrusted }
    device.ownFolder = device.isTrusted ? ownFolder(of: device.id) : nil
    device.awaitsName = entries.contains { isItsKey($0) && $0.name == nil }
    device.isThisDevice = device.protocolName == .nearby && device.id != nil && device.id == ownID
    device.rememberedNamesake = bearers.contains(where: isItsKey) ? nil : bearers.first?.id
    return device
  }
}
