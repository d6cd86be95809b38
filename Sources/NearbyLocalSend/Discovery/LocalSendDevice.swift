import Nearby
import NearbySystem

/// A device that speaks LocalSend, by its own account.
struct LocalSendDevice: Hashable, Sendable {
  static let defaultPort: UInt16 = 53317

  let name: String
  /// The SHA-256 of the certificate that it must show. Nil when it has encryption switched off.
  let fingerprint: DeviceID?
  /// The ID under which it says that it also speaks our protocol.
  let nearbyID: DeviceID?
  /// IPv4 first.
  var addresses: [SocketAddress]
  /// What it gives as its fingerprint. Without encryption that proves nothing, but tells it from a namesake.
  private(set) var label: String?
  /// Whether it shows a message unasked, as the apps do. Programs without a screen may ask their user first.
  private(set) var showsMessages: Bool = false

  init(name: String, fingerprint: DeviceID?, nearbyID: DeviceID? = nil, addresses: [SocketAddress]) {
    self.name = name
    self.fingerprint = fingerprint
    self.nearbyID = nearbyID
    self.addresses = addresses
  }

  /// Nil for a device that cannot be called, or whose certificate could not be checked.
  init?(_ info: DeviceInfo, from source: SocketAddress) {
    var address = source
    address.port = info.port ?? Self.defaultPort
    let isPlain = info.protocol?.lowercased() == "http"
    let fingerprint = isPlain ? nil : info.fingerprint.flatMap(DeviceID.init)
    guard address.port != 0, isPlain || fingerprint != nil else { return nil }
    self.init(info, fingerprint: fingerprint, at: address)
  }

  init(_ info: DeviceInfo, fingerprint: DeviceID?, at address: SocketAddress) {
    self.init(
      name: info.name, fingerprint: fingerprint, nearbyID: info.nearbyId.flatMap(DeviceID.init),
      addresses: [address])
    label = info.fingerprint
    // localsendd asks first, and differs from the desktop app only in always offering downloads.
    showsMessages = ["mobile", "desktop"].contains(info.deviceType?.lowercased()) && info.download != true
  }
}
