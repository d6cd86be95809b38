import Nearby
import NearbyLocalSend
import NearbySystem

extension LocalSendDevice {
  /// Whether this is `found` under another protocol: by its own account, or by name and address.
  ///
  /// A false account hides nobody but the device that gives it.
  func isAlso(_ found: DiscoveredPeer) -> Bool {
    guard DeviceName.matches(name, found.peer.name) else { return false }
    return nearbyID == found.peer.id
      || found.addresses.contains { other in addresses.contains { $0.ip == other.socketAddress?.ip } }
  }
}

extension [LocalSendDevice] {
  /// Those that cannot be reached by our own protocol, by name.
  func besides(_ peers: [DiscoveredPeer]) -> [LocalSendDevice] {
    filter { !peers.contains(where: $0.isAlso) }.sorted { $0.name.lowercased() < $1.name.lowercased() }
  }
}

extension PeerListing {
  init(_ device: LocalSendDevice, known: KnownDevices) {
    var remarks = ["LocalSend"]
    if device.fingerprint == nil { remarks.append("not encrypted") }
    if known.suspects(device) {
      remarks.append("not the remembered key")
    } else if known.entries.contains(where: { $0.speaksLocalSend && $0.id == device.fingerprint }) {
      remarks.append("known")
    }
    self.init(
      party: Party(device), addresses: device.addresses.map(\.description), isTrusted: false,
      remark: remarks.joined(separator: ", "))
  }
}

extension KnownDevices {
  /// Whether `device` bears a name that is remembered only under other keys.
  func suspects(_ device: LocalSendDevice) -> Bool {
    let bearers = entries.filter { $0.isNamed(device.name) }
    return !bearers.isEmpty && !bearers.contains { $0.speaksLocalSend && $0.id == device.fingerprint }
  }
}
