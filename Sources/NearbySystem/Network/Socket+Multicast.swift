import Glibc

extension Socket {
  /// Receives what is sent to `group` on `interface`, and nothing else.
  ///
  /// The port is shared with other programs. Binding to the group's address, where they bind to
  /// every address, leaves them their unicast packets, which reach only one socket.
  package func join(_ group: SocketAddress, on interface: NetworkInterface) throws(SystemError) {
    try allowAddressReuse()
    try setOption(SOL_SOCKET, SO_REUSEPORT, to: 1 as Int32)
    switch family {
    case .ipv4:
      var request = Self.request(for: interface)
      withUnsafeMutableBytes(of: &request.imr_multiaddr) { $0.copyBytes(from: group.ip) }
      try setOption(Int32(IPPROTO_IP), IP_MULTICAST_ALL, to: 0 as Int32)
      // Sockets that share a port and no device form one `SO_REUSEPORT` group, and recent kernels hand a
      // packet to any of them, whichever interface it came by. Older ones may refuse this, and need none.
      try? setOption(SOL_SOCKET, SO_BINDTOIFINDEX, to: Int32(interface.index))
      try bind(to: group)
      try setOption(Int32(IPPROTO_IP), IP_ADD_MEMBERSHIP, to: request)
    case .ipv6:
      var request = ipv6_mreq(ipv6mr_multiaddr: in6_addr(), ipv6mr_interface: interface.index)
      withUnsafeMutableBytes(of: &request.ipv6mr_multiaddr) { $0.copyBytes(from: group.ip) }
      var address = sockaddr_in6()
      (address.sin6_family, address.sin6_port) = (sa_family_t(AF_INET6), group.port.bigEndian)
      (address.sin6_addr, address.sin6_scope_id) = (request.ipv6mr_multiaddr, interface.index)
      try checked("bind") {
        withUnsafeBytes(of: address) {
          Glibc.bind(
            descriptor.raw, $0.baseAddress?.assumingMemoryBound(to: sockaddr.self), socklen_t($0.count))
        }
      }
      try checked("setsockopt") {
        withUnsafeBytes(of: request) {
          setsockopt(
            descriptor.raw, Int32(IPPROTO_IPV6), IPV6_JOIN_GROUP, $0.baseAddress, socklen_t($0.count))
        }
      }
    }
  }

  /// Sends multicast through `interface`, whatever the routes say, and all packets with `hopLimit`.
  package func sendMulticast(through interface: NetworkInterface, hopLimit: Int32) throws(SystemError) {
    switch family {
    case .ipv4:
      try setOption(Int32(IPPROTO_IP), IP_MULTICAST_IF, to: Self.request(for: interface))
      try setOption(Int32(IPPROTO_IP), IP_MULTICAST_TTL, to: hopLimit)
      try setOption(Int32(IPPROTO_IP), IP_TTL, to: hopLimit)
    case .ipv6:
      try setOption(Int32(IPPROTO_IPV6), IPV6_MULTICAST_IF, to: interface.index)
      try setOption(Int32(IPPROTO_IPV6), IPV6_MULTICAST_HOPS, to: hopLimit)
      try setOption(Int32(IPPROTO_IPV6), IPV6_UNICAST_HOPS, to: hopLimit)
    }
  }

  /// The size and sender of the next datagram, or nil when none is waiting.
  package func receive(datagramInto buffer: UnsafeMutableRawBufferPointer) -> (Int, SocketAddress)? {
    let received = try? SocketAddress.filled(by: "recvfrom") {
      recvfrom(descriptor.raw, buffer.baseAddress, buffer.count, 0, $0, $1)
    }
    guard let received, let sender = received.address else { return nil }
    return (received.result, sender)
  }

  /// Names the source address too: on loopback the kernel would borrow another interface's.
  private static func request(for interface: NetworkInterface) -> ip_mreqn {
    var request = ip_mreqn()
    request.imr_ifindex = Int32(interface.index)
    if let source = interface.addresses.first(where: { $0.family == .ipv4 }) {
      withUnsafeMutableBytes(of: &request.imr_address) { $0.copyBytes(from: source.ip) }
    }
    return request
  }
}
