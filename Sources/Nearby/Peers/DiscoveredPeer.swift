/// A peer as discovery shows it. All of it is the peer's unproven claim until a link is made.
public struct DiscoveredPeer: Hashable, Sendable {
  /// Who it says it is. Inviting it checks the ID.
  public let peer: Peer
  /// The discovery info that it advertises.
  public let info: [String: String]
  /// Where it may be dialled, on every link on which it was seen, the most promising first.
  public let addresses: [PeerAddress]

  /// Makes a listing, as a test or another source of discovery needs.
  public init(peer: Peer, info: [String: String] = [:], addresses: [PeerAddress] = []) {
    self.peer = peer
    self.info = info
    self.addresses = addresses
  }
}
