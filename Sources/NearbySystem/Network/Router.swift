import CNetlink
import Glibc

/// Where a default route leads, on an interface that has neighbours.
package struct Router: Hashable, Sendable {
  package let interface: UInt32
  package let address: SocketAddress
  /// Nil until the kernel has had an answer from it.
  package let hardwareAddress: [UInt8]?

  package init(interface: UInt32, address: SocketAddress, hardwareAddress: [UInt8]?) {
    (self.interface, self.address, self.hardwareAddress) = (interface, address, hardwareAddress)
  }

  package static func all() throws(SystemError) -> [Router] {
    let kernel = try RoutingSocket()
    let routes = try kernel.list(Int(RTM_GETROUTE), matching: rtmsg())
    let neighbours = try kernel.list(Int(RTM_GETNEIGH), matching: ndmsg())
    return routes.compactMap { route in
      guard route.header.rtm_dst_len == 0, let index = route.number(Int(RTA_OIF.rawValue)),
        let ip = route.attributes[Int(RTA_GATEWAY.rawValue)],
        let address = SocketAddress(ip: ip, port: discardPort, scope: index)
      else { return nil }
      let entry = neighbours.first { $0.header.ndm_ifindex == index && $0.attributes[Int(NDA_DST)] == ip }
      return Router(interface: index, address: address, hardwareAddress: entry?.attributes[Int(NDA_LLADDR)])
    }
  }

  private static let discardPort: UInt16 = 9

  /// Has the kernel look up the hardware address, by sending an empty datagram to the discard port.
  package func hail() { try? Socket(.udp, address.family).offer(datagram: [], to: address) }
}

extension NetworkInterface {
  /// The interface by which this machine would answer `address`. Asking sends nothing.
  package static func leading(to address: SocketAddress) -> NetworkInterface? {
    guard let interfaces = try? all() else { return nil }
    if address.isLoopback { return interfaces.first { $0.flags.contains(.loopback) } }
    if address.scope != 0 { return interfaces.first { $0.index == address.scope } }
    guard let socket = try? Socket(.udp, address.family),
      address.withSockaddr(for: socket.family, { connect(socket.descriptor.raw, $0, $1) }) == 0,
      let source = socket.localAddress
    else { return nil }
    return interfaces.first { $0.addresses.contains { $0.ip == source.ip } }
  }
}
