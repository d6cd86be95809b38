import Glibc

/// An IPv4 or IPv6 address and a port. An IPv4-mapped IPv6 address is held as IPv4.
package struct SocketAddress: Hashable, Sendable {
  package enum Family: Sendable, CaseIterable {
    case ipv4, ipv6

    var domain: Int32 { self == .ipv4 ? AF_INET : AF_INET6 }
  }

  private static let mappedPrefix: [UInt8] = [UInt8](repeating: 0, count: 10) + [0xFF, 0xFF]

  /// 4 or 16 bytes, in network order.
  package let ip: [UInt8]
  package var port: UInt16
  /// The interface index of a link-local IPv6 address, and 0 for any other.
  package let scope: UInt32

  package init?(ip: [UInt8], port: UInt16, scope: UInt32 = 0) {
    guard ip.count == 4 || ip.count == 16 else { return nil }
    self.ip = ip.starts(with: Self.mappedPrefix) ? Array(ip.suffix(4)) : ip
    self.port = port
    self.scope = ip.count == 16 && ip[0] == 0xFE && ip[1] & 0xC0 == 0x80 ? scope : 0
  }

  /// Reads a numeric host: `10.0.0.1`, `::1` or `fe80::1%eth0`.
  package init?(host: String, port: UInt16) {
    let parts = host.split(separator: "%", maxSplits: 1, omittingEmptySubsequences: false).map(String.init)
    let family: Family = parts[0].utf8.contains(UInt8(ascii: ":")) ? .ipv6 : .ipv4
    var ip = [UInt8](repeating: 0, count: family == .ipv4 ? 4 : 16)
    guard !host.utf8.contains(0), inet_pton(family.domain, parts[0], &ip) == 1 else { return nil }
    let scope = parts.count == 2 ? UInt32(parts[1]) ?? if_nametoindex(parts[1]) : 0
    guard parts.count == 1 || (family == .ipv6 && scope != 0) else { return nil }
    self.init(ip: ip, port: port, scope: scope)
  }

  /// The address that stands for every interface.
  package static func any(_ family: Family, port: UInt16) -> SocketAddress {
    SocketAddress(ip: [UInt8](repeating: 0, count: family == .ipv4 ? 4 : 16), port: port)!
  }

  package var family: Family { ip.count == 4 ? .ipv4 : .ipv6 }

  package var isLoopback: Bool {
    family == .ipv4 ? ip[0] == 127 : ip.last == 1 && ip.dropLast().allSatisfy { $0 == 0 }
  }

  package var isLinkLocal: Bool {
    family == .ipv4 ? ip.starts(with: [169, 254]) : ip[0] == 0xFE && ip[1] & 0xC0 == 0x80
  }

  /// The numeric host, with `%interface` where it has a scope.
  package var host: String {
    var text = [CChar](repeating: 0, count: Int(INET6_ADDRSTRLEN))
    let host = text.withUnsafeMutableBufferPointer {
      String(cString: inet_ntop(family.domain, ip, $0.baseAddress, socklen_t($0.count)))
    }
    guard scope != 0 else { return host }
    let interface = text.withUnsafeMutableBufferPointer {
      if_indextoname(scope, $0.baseAddress).map { String(cString: $0) }
    }
    return "\(host)%\(interface ?? String(scope))"
  }
}

extension SocketAddress: CustomStringConvertible {
  package var description: String { family == .ipv4 ? "\(host):\(port)" : "[\(host)]:\(port)" }
}

extension SocketAddress {
  package init?(sockaddr raw: UnsafeRawPointer) {
    switch Int32(raw.loadUnaligned(as: sa_family_t.self)) {
    case AF_INET:
      let address = raw.loadUnaligned(as: sockaddr_in.self)
      self.init(ip: withUnsafeBytes(of: address.sin_addr, Array.init), port: address.sin_port.bigEndian)
    case AF_INET6:
      let address = raw.loadUnaligned(as: sockaddr_in6.self)
      self.init(
        ip: withUnsafeBytes(of: address.sin6_addr, Array.init), port: address.sin6_port.bigEndian,
        scope: address.sin6_scope_id)
    default:
      return nil
    }
  }

  /// Lends the address in C's form, as a socket of `socketFamily` takes it.
  func withSockaddr<Result>(
    for socketFamily: Family, _ body: (UnsafePointer<sockaddr>, socklen_t) -> Result
  ) -> Result {
    func lend<Address>(_ address: Address) -> Result {
      withUnsafeBytes(of: address) {
        body($0.baseAddress!.assumingMemoryBound(to: sockaddr.self), socklen_t($0.count))
      }
    }
    if family == .ipv4 && socketFamily == .ipv4 {
      var address = sockaddr_in()
      (address.sin_family, address.sin_port) = (sa_family_t(AF_INET), port.bigEndian)
      withUnsafeMutableBytes(of: &address.sin_addr) { $0.copyBytes(from: ip) }
      return lend(address)
    }
    var address = sockaddr_in6()
    (address.sin6_family, address.sin6_port) = (sa_family_t(AF_INET6), port.bigEndian)
    address.sin6_scope_id = scope
    withUnsafeMutableBytes(of: &address.sin6_addr) {
      $0.copyBytes(from: family == .ipv4 ? Self.mappedPrefix + ip : ip)
    }
    return lend(address)
  }

  /// Runs a call that fills in an address.
  static func filled<Result: FixedWidthInteger>(
    by call: String, _ body: (UnsafeMutablePointer<sockaddr>, UnsafeMutablePointer<socklen_t>) -> Result
  ) throws(SystemError) -> (result: Result, address: SocketAddress?) {
    var storage = sockaddr_storage()
    var length = socklen_t(MemoryLayout<sockaddr_storage>.size)
    let result = try checked(call) {
      withUnsafeMutableBytes(of: &storage) {
        body($0.baseAddress!.assumingMemoryBound(to: sockaddr.self), &length)
      }
    }
    return (result, withUnsafePointer(to: storage) { SocketAddress(sockaddr: $0) })
  }

  /// Its `sockaddr`, for a C library.
  package var sockaddrBytes: [UInt8] {
    withSockaddr(for: family) { Array(UnsafeRawBufferPointer(start: $0, count: Int($1))) }
  }
}
