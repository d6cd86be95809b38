import NearbySystem

/// What dialling needs to know of this machine's interfaces.
enum LocalNetwork {
  static let loopback: SocketAddress = SocketAddress(ip: [127, 0, 0, 1], port: 0)!

  /// The addresses at which other machines may reach this one, link-local ones last.
  static var hosts: [SocketAddress] {
    let all = interfaces.flatMap(\.addresses)
    return Array(
      (all.filter { !$0.isLinkLocal } + all.filter(\.isLinkLocal)).prefix(Limits.addressesPerPeer - 1))
  }

  /// A link-local IPv6 address that came without its interface, once for each interface. Any other as it is.
  static func scoped(_ address: SocketAddress) -> [SocketAddress] {
    guard address.family == .ipv6, address.isLinkLocal, address.scope == 0 else { return [address] }
    return interfaces.compactMap { SocketAddress(ip: address.ip, port: address.port, scope: $0.index) }
  }

  private static var interfaces: [NetworkInterface] {
    let all = (try? NetworkInterface.all()) ?? []
    return all.filter { $0.flags.contains(.running) && !$0.flags.contains(.loopback) && !$0.subnets.isEmpty }
  }
}
