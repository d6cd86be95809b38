import Nearby

extension KnownDevices {
  /// The same, and this device itself.
  func including(_ device: LocalDevice) -> KnownDevices {
    KnownDevices(entries: entries + [KnownDevice(id: device.id, name: device.name)])
  }

  /// Whom `browser` sees. Of those that withhold their names, that is only who is known or has one of `otherIDs`.
  func devices(in browser: Browser, orWith otherIDs: Set<DeviceID> = []) -> [RemoteDevice] {
    let ids = otherIDs.union(entries.filter { $0.protocolName == .nearby }.map(\.id))
    var devices = browser.peers.map { RemoteDevice($0.peer, at: $0.addresses) }
      .filter { !$0.withholdsName || $0.id.map(ids.contains) == true }
    // In an order that does not change from one look to the next.
    for peer in browser.veiledPeers.sorted(by: { "\($0.addresses)" < "\($1.addresses)" }) {
      guard let id = ids.first(where: peer.isDevice), let port = peer.addresses.first?.port else { continue }
      // One program shows its name on one network and a token on another, or both for a moment.
      if let index = devices.firstIndex(where: { $0.id == id && $0.addresses.contains { $0.port == port } }) {
        devices[index].addresses += peer.addresses.filter { !devices[index].addresses.contains($0) }
      } else {
        devices.append(RemoteDevice(name: Peer.withheldName, id: id, addresses: peer.addresses))
        devices[devices.count - 1].withholdsName = true
      }
    }
    return devices.map(naming)
  }

  /// `device`, under its remembered name if it withholds its own.
  func naming(_ device: RemoteDevice) -> RemoteDevice {
    guard device.withholdsName else { return device }
    // A key may run several receivers, each on a port of its own.
    let named = entries.filter { $0.id == device.id && $0.name != nil }
    let entry = named.last { $0.address?.port == device.addresses.first?.port } ?? named.last
    var device = device
    device.name = entry?.name ?? device.name
    return device
  }
}
