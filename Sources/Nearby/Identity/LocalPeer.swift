/// This program as other peers see it. Make one, and use it for advertising and for sessions.
public struct LocalPeer: Sendable {
  /// The identity's ID, a new instance number and the display name.
  public let peer: Peer
  let tls: TLSContext

  /// Makes a peer.
  ///
  /// - Parameters:
  ///   - name: The display name, 1 to 63 bytes of UTF-8.
  ///   - identity: The identity to prove. The default is a throwaway one.
  /// - Throws: ``NearbyError`` with the code `invalidArgument` for a name that is empty or too long.
  public init(name: String, identity: Identity? = nil) throws {
    guard (1...Peer.nameBytes).contains(name.utf8.count) else {
      throw NearbyError(
        .invalidArgument, "a peer's name must be 1 to \(Peer.nameBytes) bytes long, not \(name.utf8.count)")
    }
    let identity = try identity ?? Identity()
    peer = Peer(id: identity.id, instance: .random(in: .min ... .max), name: name)
    tls = try TLSContext(key: identity.key)
  }
}
