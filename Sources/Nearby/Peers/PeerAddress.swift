package import NearbySystem

/// An IP address and port at which a peer may be dialled.
public struct PeerAddress: Hashable, Sendable, LosslessStringConvertible {
  package let socketAddress: SocketAddress

  package init(_ socketAddress: SocketAddress) { self.socketAddress = socketAddress }

  /// Takes a numeric host: `10.0.0.1`, `::1` or `fe80::1%eth0`.
  public init?(host: String, port: UInt16) {
    guard let address = SocketAddress(host: host, port: port) else { return nil }
    self.init(address)
  }

  /// Reads `10.0.0.1:24816` or `[fe80::1%eth0]:24816`.
  public init?(_ text: String) {
    guard let colon = text.lastIndex(of: ":"), let port = UInt16(text[colon...].dropFirst()) else {
      return nil
    }
    let host = text[..<colon]
    let isBracketed = host.hasPrefix("[") && host.hasSuffix("]")
    guard isBracketed == host.contains(":") else { return nil }
    self.init(host: String(isBracketed ? host.dropFirst().dropLast() : host), port: port)
  }

  /// The numeric host, with `%interface` when it is link-local IPv6.
  public var host: String { socketAddress.host }

  /// The TCP port.
  public var port: UInt16 { socketAddress.port }

  /// The form that ``init(_:)`` reads.
  public var description: String { socketAddress.description }
}
