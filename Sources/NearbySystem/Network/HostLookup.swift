import CLinux
import Glibc

/// Finds a host's addresses through the system's resolver.
package enum HostLookup {
  /// A failed look-up, in the resolver's own words.
  package struct Failure: Error, CustomStringConvertible {
    package let description: String
  }

  /// `getaddrinfo` cannot be interrupted, so cancelling leaves its thread to finish alone.
  package static func addresses(of host: String, port: UInt16) async throws -> [SocketAddress] {
    let answer = Promise<[SocketAddress]>()
    try startThread(named: "lookup") { answer.complete(with: Result { try resolve(host, port: port) }) }
    return try await answer.value
  }

  private static func resolve(_ host: String, port: UInt16) throws -> [SocketAddress] {
    var hints = addrinfo()
    hints.ai_socktype = Int32(SOCK_STREAM.rawValue)
    var list: UnsafeMutablePointer<addrinfo>?
    let code = getaddrinfo(host, String(port), &hints, &list)
    guard code == 0, let list else { throw Failure(description: String(cString: gai_strerror(code))) }
    defer { freeaddrinfo(list) }
    return sequence(first: list, next: { $0.pointee.ai_next }).compactMap {
      SocketAddress(sockaddr: $0.pointee.ai_addr)
    }
  }
}
