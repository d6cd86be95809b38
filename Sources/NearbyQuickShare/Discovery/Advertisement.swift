import Nearby
import NearbyService
import NearbySystem

/// A receiver as DNS-SD shows it. All of it is the device's own claim.
struct Advertisement: Equatable, Sendable {
  /// What Windows and Samsung may need to be told besides.
  struct Place: Equatable, Sendable {
    /// An IPv4 address.
    var host: String?
    /// That of the Wi-Fi network, in MHz.
    var frequency: UInt32?
  }

  /// The first bytes of the SHA-256 of "NearbySharing", of which the service type has six.
  private static let serviceHash: [UInt8] = [0xFC, 0x9F, 0x5E]

  static var serviceType: ServiceType {
    get throws { try ServiceType(spelt: "FC9F5ED42C8A") }
  }

  let endpointID: [UInt8]
  let info: EndpointInfo
  let addresses: [PeerAddress]

  init(_ service: ForeignService, at addresses: [PeerAddress]) throws {
    guard let name = Base64URL.decode(service.name.utf8), name.count >= 8,
      name[5..<8] == Self.serviceHash[...],
      let info = service["n"].flatMap(Base64URL.decode)
    else { throw MalformedData("it is not Quick Share's") }
    (endpointID, self.info) = (Array(name[1...4]), try EndpointInfo(info))
    // Windows may give an address that works only here.
    let stated = addresses.first.flatMap { first in
      service["IPv4"].flatMap { SocketAddress(host: String(decoding: $0, as: UTF8.self), port: first.port) }
    }
    // A record from the network must not lead to this machine's own services.
    let extra = [stated].compactMap { $0 }.filter { $0.family == .ipv4 && !$0.isLoopback && $0.ip[0] != 0 }
    self.addresses = addresses + extra.map(PeerAddress.init).filter { !addresses.contains($0) }
  }

  /// The record of a receiver here.
  static func service(endpointID: [UInt8], info: [UInt8], at place: Place) throws -> ForeignService {
    let strings = [
      "n=" + Base64URL.encode(info), place.host.map { "IPv4=\($0)" }, place.frequency.map { "f=\($0)" },
    ].compactMap { $0 }
    return try ForeignService(
      serviceType, name: Base64URL.encode([0x23] + endpointID + serviceHash + [0, 0]),
      txt: strings.map { Array($0.utf8) })
  }

  /// `name` replaces the one that it shows.
  func device(named name: String? = nil) -> RemoteDevice {
    var device = RemoteDevice(
      name: name ?? info.shownName, id: nil, protocolName: .quickShare, addresses: addresses)
    device.instance = endpointID.reduce(0) { $0 << 8 | UInt64($1) }
    return device
  }
}

/// The receivers to list, with the phones whose records have only just gone. It reads no clock.
struct ReceiverList {
  private var present: [Advertisement] = []
  private var lingering: [(phone: Advertisement, until: ContinuousClock.Instant)] = []

  var receivers: [Advertisement] { present + lingering.map(\.phone) }
  var nextExpiry: ContinuousClock.Instant? { lingering.map(\.until).min() }

  mutating func update(to seen: [Advertisement], at now: ContinuousClock.Instant) {
    let seen = Array(seen.prefix(QuickShareLimits.devices))
    let hosts = Set(seen.flatMap(\.addresses).map(\.host))
    lingering += present.filter(\.info.isHandheld).map { ($0, now + QuickShareLimits.lingerTime) }
    // A phone comes back under a new ID.
    lingering.removeAll { $0.until <= now || $0.phone.addresses.contains { hosts.contains($0.host) } }
    (present, lingering) = (seen, Array(lingering.suffix(QuickShareLimits.devices - seen.count)))
  }
}
