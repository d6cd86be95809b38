import CNetlink
import Glibc

/// A network interface as it was at one moment.
package struct NetworkInterface: Hashable, Sendable {
  package struct Flags: OptionSet, Hashable, Sendable {
    package let rawValue: UInt32

    package init(rawValue: UInt32) { self.rawValue = rawValue }

    /// Switched on.
    package static let up: Flags = Flags(rawValue: UInt32(IFF_UP))
    /// Has a link: the cable is in, or the radio has joined a network.
    package static let running: Flags = Flags(rawValue: UInt32(IFF_RUNNING))
    package static let loopback: Flags = Flags(rawValue: UInt32(IFF_LOOPBACK))
    package static let pointToPoint: Flags = Flags(rawValue: UInt32(IFF_POINTOPOINT))
    package static let multicast: Flags = Flags(rawValue: UInt32(IFF_MULTICAST))
  }

  /// One of the interface's own addresses, with the size of its network.
  package struct Subnet: Hashable, Sendable {
    package let address: SocketAddress
    package let prefixLength: Int

    package init(address: SocketAddress, prefixLength: Int) {
      self.address = address
      self.prefixLength = prefixLength
    }

    package func contains(_ other: SocketAddress) -> Bool {
      other.family == address.family
        && address.ip.indices.allSatisfy { index in
          let hostBits = max(0, (index + 1) * 8 - prefixLength)
          return (address.ip[index] ^ other.ip[index]) >> hostBits == 0
        }
    }
  }

  package let index: UInt32
  package let name: String
  package var flags: Flags
  /// Only the addresses that can be used now.
  package var subnets: [Subnet]
  /// Whether it is part of a bridge or a bond, which then receives in its place.
  package var isPort: Bool = false
  /// Tells a link that dropped and returned from one that stayed.
  package var linkChanges: UInt32 = 0

  package init(index: UInt32, name: String, flags: Flags, subnets: [Subnet]) {
    self.index = index
    self.name = name
    self.flags = flags
    self.subnets = subnets
  }

  /// Every interface, up or down.
  package static func all() throws(SystemError) -> [NetworkInterface] {
    let kernel = try RoutingSocket()
    let links = try kernel.list(Int(RTM_GETLINK), matching: ifinfomsg())
    let addresses = Dictionary(grouping: try kernel.list(Int(RTM_GETADDR), matching: ifaddrmsg())) {
      $0.header.ifa_index
    }
    return links.map { link in
      let index = UInt32(link.header.ifi_index)
      let name = link.attributes[Int(IFLA_IFNAME), default: []].prefix { $0 != 0 }
      var interface = NetworkInterface(
        index: index, name: String(decoding: name, as: UTF8.self),
        flags: Flags(rawValue: link.header.ifi_flags),
        subnets: addresses[index, default: []].compactMap(subnet))
      interface.isPort = link.attributes[Int(IFLA_MASTER)] != nil
      interface.linkChanges = link.number(Int(IFLA_CARRIER_CHANGES)) ?? 0
      return interface
    }
  }

  package var addresses: [SocketAddress] { subnets.map(\.address) }

  /// Whether `address` can be reached from here without a router.
  package func isOnLink(_ address: SocketAddress) -> Bool {
    address.isLinkLocal || subnets.contains { $0.contains(address) }
  }

  private static func subnet(_ message: RoutingSocket.NetlinkMessage<ifaddrmsg>) -> Subnet? {
    let header = message.header
    // On a point-to-point link, IFA_ADDRESS is the far end.
    guard Int32(header.ifa_flags) & (IFA_F_TENTATIVE | IFA_F_DADFAILED) == 0,
      let ip = message.attributes[Int(IFA_LOCAL)] ?? message.attributes[Int(IFA_ADDRESS)],
      let address = SocketAddress(ip: ip, port: 0, scope: header.ifa_index)
    else { return nil }
    return Subnet(address: address, prefixLength: Int(header.ifa_prefixlen))
  }
}

/// Tells when an interface or an address may have changed. It costs nothing in between.
package final class InterfaceMonitor: Sendable {
  private let socket: RoutingSocket
  private let watch: Poller.Watch

  /// `wake` runs on the poller's thread when `takeChange` is worth calling.
  ///
  /// `withRouters` adds the changes of routes and of neighbours, which are many more.
  package init(withRouters: Bool = false, wake: @escaping @Sendable () -> Void) throws {
    socket = try RoutingSocket()
    let routers = withRouters ? RTMGRP_IPV4_ROUTE | RTMGRP_IPV6_ROUTE | RTMGRP_NEIGH : 0
    try socket.subscribe(to: RTMGRP_LINK | RTMGRP_IPV4_IFADDR | RTMGRP_IPV6_IFADDR | routers)
    watch = try Poller.watch(socket.descriptor, for: .readable) { _ in wake() }
  }

  deinit { watch.cancel() }

  /// Whether the kernel has reported anything since the last call.
  package func takeChange() -> Bool { socket.discardNotifications() }
}

extension NetworkInterface {
  /// The indices of the interfaces that have a default route, the system's favourite first.
  package static func withDefaultRoutes() throws(SystemError) -> [UInt32] {
    try RoutingSocket().list(Int(RTM_GETROUTE), matching: rtmsg())
      .filter { $0.header.rtm_dst_len == 0 && $0.header.rtm_type == RTN_UNICAST }
      .map {
        (interface: $0.number(Int(RTA_OIF.rawValue)), metric: $0.number(Int(RTA_PRIORITY.rawValue)) ?? 0)
      }
      .sorted { $0.metric < $1.metric }
      .compactMap(\.interface)
  }
}

extension NetworkInterface.Flags {
  /// Has no neighbours to look up, as with tunnels, mobile data and dummies.
  package static let noNeighbours: Self = Self(rawValue: UInt32(IFF_NOARP))
}
