public import Nearby

extension Offer {
  /// The offer as an invitation's context, by which the receiver can decide before it shares a session.
  ///
  /// A message is content, not a description of it, so the context says only that there is one.
  public var invitationContext: [UInt8] { asInvited.wireForm }

  /// Reads the offer in an invitation's context. Its ``text`` is empty where the sender has a message.
  ///
  /// - Throws: As ``init(decoding:)`` does.
  public init(_ invitation: Invitation) throws { self = try Offer(decoding: invitation.context).asInvited }

  /// The offer as it goes in an invitation, and as a yes to that invitation covers it.
  package var asInvited: Offer {
    var offer = self
    if offer.text != nil { offer.text = "" }
    return offer
  }
}

extension Session {
  /// Whether an accepted invitation from `peer` carried `offer`, or none carried any offer.
  ///
  /// Every invitation counts, or a sender could bring in a second peer that was never asked about.
  func invitationsCover(_ offer: Offer, from peer: Peer) -> Bool {
    let invited = acceptedContexts.compactMap { accepted in
      (try? Offer(decoding: accepted.context)).map { (sender: accepted.peer.id, offer: $0.asInvited) }
    }
    return invited.isEmpty || invited.contains { $0 == (peer.id, offer.asInvited) }
  }
}
