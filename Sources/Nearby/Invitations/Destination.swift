import NearbySystem

/// Where to dial a peer, and which identity to expect there.
public struct Destination: Hashable, Sendable, CustomStringConvertible {
  /// The addresses, the most promising first. They are raced, so a dead one costs no visible wait.
  public let addresses: [PeerAddress]
  /// The identity that the peer must prove, or nil to take whoever answers.
  public let id: DeviceID?
  private let name: String?

  /// A peer at known addresses.
  public init(addresses: [PeerAddress], id: DeviceID? = nil) { self.init(addresses, id: id, name: nil) }

  /// A peer that a browser found. It must prove the ID that it advertised.
  public init(_ found: DiscoveredPeer) {
    self.init(found.addresses, id: found.peer.id, name: found.peer.name)
  }

  init(_ addresses: [PeerAddress], id: DeviceID?, name: String?) {
    self.addresses = addresses
    self.id = id
    self.name = name
  }

  /// The peer's name where that is known, or else its first address.
  public var description: String { name ?? addresses.first?.description ?? "the peer" }
}

extension Destination {
  private static let scheme: String = "nearby1:"

  /// Reads an advertiser's ``Advertiser/connectionData``, which pins its identity.
  ///
  /// Letter case and white space, line breaks included, make no difference.
  ///
  /// - Throws: ``NearbyError`` with the code `invalidArgument`.
  public init(connectionData: String) throws {
    let text = connectionData.lowercased().filter { !$0.isWhitespace && $0 != "\u{FEFF}" }
    let parts = text.dropFirst(Self.scheme.count).split(separator: "@", omittingEmptySubsequences: false)
    let addresses = parts.last?.split(separator: ",").map { PeerAddress(String($0)) } ?? []
    guard text.hasPrefix(Self.scheme), parts.count == 2, let id = DeviceID(String(parts[0])),
      !addresses.isEmpty, !addresses.contains(nil)
    else {
      throw NearbyError(
        .invalidArgument, "this is not whole connection data; copy all of it, from '\(Self.scheme)' on")
    }
    self.init(addresses: addresses.compactMap { $0 }, id: id)
  }

  static func connectionData(id: DeviceID, hosts: [SocketAddress], port: UInt16) -> String {
    // An interface's name means nothing on another machine.
    let addresses = hosts.compactMap { SocketAddress(ip: $0.ip, port: port)?.description }
    return "\(scheme)\(id)@\(addresses.joined(separator: ","))"
  }
}
