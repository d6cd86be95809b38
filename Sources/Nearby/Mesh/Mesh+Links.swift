/// A link's way through the mesh: proposed, accepted, confirmed, ended.
extension Mesh {
  /// Whether this end decides which link the pair keeps.
  func chooses(for peer: Peer) -> Bool { local < peer }

  func hasRoom(for peer: Peer) -> Bool {
    members[peer]?.hasLinks == true || members.values.count(where: \.hasLinks) + 1 < maximumPeers
  }

  /// Why a link to `peer` cannot be proposed now, if it cannot.
  func refusal(of peer: Peer, origin: Origin) -> Farewell? {
    guard phase == .running else { return Farewell(phase == .suspended ? .suspended : .left) }
    if origin == .introduction {
      guard members[peer]?.standing != .barred else { return Farewell(.dropped) }
      guard members[peer]?.card != nil else { return Farewell(.stranger) }
    }
    return hasRoom(for: peer) ? nil : Farewell(.full)
  }

  /// Holds a place for the peer at the other end of a new link.
  mutating func propose(_ link: LinkID, to peer: Peer, origin: Origin) throws(Farewell) {
    if let refusal = refusal(of: peer, origin: origin) { throw refusal }
    remember(peer)
    links[link] = LinkRecord(peer: peer)
    members[peer]?.candidates.append(link)
    // Dials that keep failing are reported once, not each time.
    let isNews = origin == .invitation || members[peer]?.failedDials == 0
    if members[peer]?.link == nil && isNews { report(peer, .connecting) }
  }

  /// The listener has accepted, and both ends know each other's reach.
  mutating func accepted(_ link: LinkID, reach: Reach) {
    guard let peer = links[link]?.peer else { return }
    links[link]?.reach = reach
    if chooses(for: peer) { choose(for: peer, among: [link]) }
  }

  /// The peer has chosen this link. Returns false when it had no right to.
  mutating func confirmed(_ link: LinkID) -> Bool {
    guard let peer = links[link]?.peer else { return true }
    guard !chooses(for: peer) else { return false }
    if let old = members[peer]?.link {
      // The peer has given the old link up, and this end has not noticed yet.
      let error = NearbyError(.linkLost, "the link to \(peer.name) was lost, and is replaced")
      remove(old, because: error, saying: Farewell(.duplicate))
    }
    open(link)
    return true
  }

  /// The link in use has answered its challenge, so its rival is one too many.
  mutating func survived(_ link: LinkID, rival: LinkID) {
    if links[link] != nil { abandon(rival, saying: Farewell(.duplicate)) }
  }

  /// Closes a link unless it has been confirmed meanwhile.
  mutating func abandon(_ link: LinkID, saying farewell: Farewell) {
    if let peer = links[link]?.peer, members[peer]?.link != link { close(link, saying: farewell) }
  }

  mutating func close(_ link: LinkID, saying farewell: Farewell) {
    guard let peer = links[link]?.peer else { return }
    remove(link, because: farewell.error(saidTo: peer.name), saying: farewell)
    if farewell.kind == .refused { note(.identityRefused, from: peer) }
    if farewell.kind != .left { carryOn(with: peer) }
  }

  /// The peer closed the link, or it broke.
  mutating func ended(_ link: LinkID, because error: NearbyError) {
    guard let record = links[link] else { return }
    let peer = record.peer
    let wasInUse = members[peer]?.link == link
    remove(link, because: error, saying: nil)
    if error.code == .peerLeft, wasInUse, members[peer]?.card?.reach.membership == record.reach?.membership {
      members[peer]?.card = nil
    }
    note(error.code, from: peer)
    carryOn(with: peer)
  }

  /// Confirms the first of `candidates` that is ready, or tests the link that is in their way.
  private mutating func choose(for peer: Peer, among candidates: [LinkID]) {
    for candidate in candidates where links[candidate]?.reach != nil {
      if let current = members[peer]?.link {
        // The peer may have dialled again because the old link is dead.
        actions.append(.challenge(current, rival: candidate))
      } else {
        open(candidate)
      }
    }
  }

  private mutating func open(_ link: LinkID) {
    guard let record = links[link], let reach = record.reach else { return }
    let card = MemberCard(peer: record.peer, reach: reach)
    let others = connections
    members[card.peer]?.candidates.removeAll { $0 == link }
    members[card.peer]?.link = link
    members[card.peer]?.card = card
    members[card.peer]?.standing = .wanted
    renewInterest(in: card.peer)
    actions.append(.open(link, card, confirms: chooses(for: card.peer)))
    report(card.peer, .connecting)
    report(card.peer, .connected)
    introduce(card, over: link, to: others)
    actions.append(.settle(link, nil))
  }

  private mutating func remove(_ link: LinkID, because error: NearbyError, saying farewell: Farewell?) {
    guard let peer = links.removeValue(forKey: link)?.peer, var member = members[peer] else { return }
    let wasInUse = member.link == link
    if wasInUse { member.link = nil }
    member.candidates.removeAll { $0 == link }
    members[peer] = member
    // The link that won may have been lost since. A program never sees the mesh's own codes.
    let isInternal = error.code == .duplicateLink || error.code == .notIntroduced
    let reason = isInternal ? NearbyError(.linkLost, error.message) : error
    if wasInUse || !member.hasLinks { report(peer, .notConnected, because: reason) }
    if !wasInUse {
      actions.append(.settle(link, error.code == .duplicateLink && member.link != nil ? nil : reason))
    }
    actions.append(.discard(link, farewell))
  }

  /// Decides what follows the end of one of the peer's links.
  private mutating func carryOn(with peer: Peer) {
    guard let member = members[peer], member.link == nil else { return }
    if chooses(for: peer) { choose(for: peer, among: member.candidates) }
    let canBeDialled = listens && (member.card?.reach.port ?? 0) != 0
    if !member.hasLinks && !canBeDialled && member.standing != .barred { members[peer] = nil }
    planDial(peer)
  }
}
