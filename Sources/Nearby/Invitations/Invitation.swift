import NearbySystem

/// A peer's request to share a session. Until it is accepted, the peer can send nothing else.
public final class Invitation: Sendable {
  /// Who invites. Its ID is proven; its name is its own choice.
  public let peer: Peer
  /// What the inviter sent along. It is untrusted.
  public let context: [UInt8]
  /// The code that the inviter can show too.
  public let code: ComparisonCode
  /// Where the inviter dialled from. Nothing listens on that port.
  public let address: PeerAddress
  /// How long the inviter waits for an answer, or nil for no limit.
  public let timeout: Duration?

  private let link: Link
  private let recipient: Peer
  private let endpoints: SessionEndpoints
  /// Nil when it was answered here, or else why it ended.
  private let outcome: Promise<NearbyError?> = Promise()
  private let onEnd: @Sendable (NearbyError?) -> Void

  init(
    _ invite: Invite, from peer: Peer, to recipient: Peer, code: ComparisonCode, on link: Link,
    onEnd: @escaping @Sendable (NearbyError?) -> Void
  ) {
    self.peer = peer
    self.recipient = recipient
    self.code = code
    self.link = link
    self.onEnd = onEnd
    (context, timeout, endpoints) = (invite.context, invite.timeout, invite.endpoints)
    address = link.address
  }

  /// Makes the inviter a member of `session`, and returns once it is connected.
  ///
  /// If the inviter's session has other members, the two sessions become one.
  ///
  /// - Throws: ``NearbyError`` with the code `withdrawn`, `timedOut` or `linkLost` when the invitation has
  ///   ended; `sessionFull`, `identityRefused` or `suspended` from either session; `invalidArgument` when it
  ///   was answered before, or when `session` belongs to another ``LocalPeer`` than the advertiser.
  public func accept(into session: Session) async throws {
    guard session.localPeer == recipient else {
      throw NearbyError(
        .invalidArgument, "the session and the advertiser must be made with the same LocalPeer")
    }
    guard end(because: nil) else {
      throw await ended()
        ?? NearbyError(.invalidArgument, "the invitation from \(peer.name) was answered before")
    }
    session.noteAcceptance(of: self)
    try await session.driver.welcome(link, from: peer, endpoints: endpoints, origin: .invitation)
  }

  /// Says no, unless the invitation has been answered or has ended. The inviter's error shows `reason`.
  public func decline(reason: String = "") { refuse(Goodbye(.declined, Reason(message: reason))) }

  /// Says no with a code. The inviter gets `declined`, whose cause has the code and message of `reason`.
  public func decline(reason: NearbyError) { refuse(Goodbye(.declined, Reason(reason))) }

  /// Waits until the invitation no longer needs an answer, so that a prompt can be taken down.
  ///
  /// - Returns: Why it ended: `withdrawn`, `timedOut`, `linkLost`, or `limitExceeded` when it had to make
  ///   room in a flood. Nil when it was answered here, or the task is cancelled.
  @discardableResult
  public func ended() async -> NearbyError? { try? await outcome.value }

  var isOpen: Bool { outcome.result == nil }

  /// Returns whether the invitation was still open.
  @discardableResult
  func end(because error: NearbyError?) -> Bool {
    guard outcome.succeed(error) else { return false }
    onEnd(error)
    return true
  }

  /// Says no on the advertiser's behalf, so that the program's prompt learns why.
  func turnAway(saying goodbye: Goodbye) {
    if end(because: goodbye.error(saidTo: peer.name)) { link.dismiss(saying: goodbye) }
  }

  private func refuse(_ goodbye: Goodbye) {
    if end(because: nil) { link.dismiss(saying: goodbye) }
  }
}
