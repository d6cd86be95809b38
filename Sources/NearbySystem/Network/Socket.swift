import CLinux
import Glibc

/// A non-blocking, close-on-exec IP socket. Extensions add the TCP and UDP calls.
package struct Socket: Sendable {
  package enum Transport: Sendable { case tcp, udp }

  package let descriptor: Descriptor
  package let family: SocketAddress.Family

  package init(_ transport: Transport, _ family: SocketAddress.Family) throws(SystemError) {
    let kind = transport == .tcp ? SOCK_STREAM : SOCK_DGRAM
    let type = Int32(kind.rawValue | SOCK_NONBLOCK.rawValue | SOCK_CLOEXEC.rawValue)
    self.init(Descriptor(owning: try checked("socket") { socket(family.domain, type, 0) }), family: family)
  }

  init(_ descriptor: Descriptor, family: SocketAddress.Family) {
    self.descriptor = descriptor
    self.family = family
  }

  package var localAddress: SocketAddress? {
    try? SocketAddress.filled(by: "getsockname") { getsockname(descriptor.raw, $0, $1) }.address
  }

  package func bind(to address: SocketAddress) throws(SystemError) {
    try checked("bind") { address.withSockaddr(for: family) { Glibc.bind(descriptor.raw, $0, $1) } }
  }

  package func allowAddressReuse() throws(SystemError) {
    try setOption(SOL_SOCKET, SO_REUSEADDR, to: 1 as Int32)
  }

  /// Whether an IPv6 socket leaves IPv4 to others.
  package func setIPv6Only(_ isOn: Bool) throws(SystemError) {
    try setOption(Int32(IPPROTO_IPV6), IPV6_V6ONLY, to: (isOn ? 1 : 0) as Int32)
  }

  func setOption<Value: BitwiseCopyable>(_ level: Int32, _ name: Int32, to value: Value) throws(SystemError) {
    try descriptor.setOption(level, name, to: value)
  }
}
