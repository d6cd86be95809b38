package import NearbySystem

/// Where a peer may be dialled: an IP address and port, or a place on a radio.
public struct PeerAddress: Hashable, Sendable, LosslessStringConvertible {
  private enum Location: Hashable {
    case ip(SocketAddress)
    indirect case other(medium: String, host: String, port: UInt16, detail: Detail)
  }

  /// It has no part in telling addresses apart.
  private struct Detail: Hashable {
    let value: (any Sendable)?

    static func == (_: Detail, _: Detail) -> Bool { true }

    func hash(into _: inout Hasher) {}
  }

  private let location: Location

  package init(_ ip: SocketAddress) { location = .ip(ip) }

  /// An address on a medium other than `Medium.ip`. Its description is for people, and cannot be read back.
  package init(medium: String, host: String, port: UInt16, detail: (any Sendable)? = nil) {
    location = .other(medium: medium, host: host, port: port, detail: Detail(value: detail))
  }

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
  public var host: String {
    switch location {
    case .ip(let ip): ip.host
    case .other(_, let host, _, _): host
    }
  }

  /// The TCP port.
  public var port: UInt16 {
    switch location {
    case .ip(let ip): ip.port
    case .other(_, _, let port, _): port
    }
  }

  /// The form that ``init(_:)`` reads.
  public var description: String { socketAddress?.description ?? "\(host) (\(medium))" }

  /// Nil on a medium that has no IP addresses.
  package var socketAddress: SocketAddress? { if case .ip(let ip) = location { ip } else { nil } }

  /// The name of the `Medium` on which it can be dialled.
  package var medium: String {
    if case .other(let medium, _, _, _) = location { medium } else { Medium.ip.name }
  }

  /// What else its medium needs to dial it.
  package var detail: (any Sendable)? {
    if case .other(_, _, _, let detail) = location { detail.value } else { nil }
  }

  /// How it is reached: `network`, or the name of a radio, such as `bluetooth`.
  public var via: String { socketAddress == nil ? medium : "network" }

  /// The same for all addresses of one host, whose share of a listener's resources is bounded.
  var hostKey: [UInt8] { socketAddress?.ip ?? Array("\(medium) \(host)".utf8) }
}
