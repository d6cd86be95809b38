import Nearby
import NearbySystem

/// The devices that have been heard of. It does no I/O.
///
/// Anyone can claim a fingerprint, so a sighting only ever adds: it never renames a device, takes an address
/// from it or turns its encryption off.
struct DeviceList {
  private(set) var devices: [LocalSendDevice] = []

  /// Returns whether the list has changed.
  @discardableResult
  mutating func add(_ sighting: LocalSendDevice) -> Bool {
    guard let index = devices.firstIndex(where: { Self.areOne($0, sighting) }) else {
      guard devices.count < LocalSendLimits.devices else { return false }
      devices.append(sighting)
      return true
    }
    let known = devices[index].addresses
    let news = sighting.addresses.filter { !known.contains($0) }
    let all = known + news.prefix(LocalSendLimits.addressesPerDevice - known.count)
    devices[index].addresses = all.filter { $0.family == .ipv4 } + all.filter { $0.family == .ipv6 }
    return all.count > known.count
  }

  private static func areOne(_ first: LocalSendDevice, _ second: LocalSendDevice) -> Bool {
    guard first.name == second.name, first.fingerprint == second.fingerprint else { return false }
    return first.fingerprint != nil || (first.label == second.label && first.label != nil)
      || first.addresses.contains(where: second.addresses.contains)
  }
}
