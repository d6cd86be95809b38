/// A peer that has been reached and has proven its identity, but has not yet been invited.
public struct Contact: Sendable {
  /// Who answered.
  public let peer: Peer
  /// The code that the peer will show with the invitation.
  public let code: ComparisonCode
  /// The address that answered.
  public let address: PeerAddress
}

/// A dialer that learned a comparison code and hung up before anyone could see it.
///
/// One is harmless: its user changed their mind. Many in a row may be someone in the middle, who is
/// trying for a code that matches. Advertisers slow such dialers down.
public struct AbandonedExchange: Sendable {
  /// Who dialled. An attacker can have a new identity each time.
  public let peer: Peer
  /// Where it dialled from.
  public let address: PeerAddress
}
