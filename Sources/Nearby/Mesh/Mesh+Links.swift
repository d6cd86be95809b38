/// A link's way through the mesh: proposed, accepted, confirmed, ended.
extension Mesh {
  /// Whether this end decides which link the pair keeps.
  func chooses(for peer: Peer) -> Bool { local < peer }

  func hasRoom(for peer: Peer) -> Bool {
    members[peer]?.hasLinks == true || members.values.count(where: \.hasLinks) + 1 < maximumPeers
  }

  /// Why a link to `peer` cannot be proposed now, if it cannot.
  func refusal(of peer: Peer, origin: Origin) -> Goodbye? {
    guard phase == .running else { return Goodbye(phase == .suspended ? .suspended : .left) }
    if origin == .introduction {
      guard members[peer]?.policy != .barred else { return Goodbye(.dropped) }
      guard members[peer]?.profile != nil else { return Goodbye(.stranger) }
    }
    return hasRoom(for: peer) ? nil : Goodbye(.full)
  }

  /// Holds a place for the peer at the other end of a new link.
  mutating func propose(_ link: LinkID, to peer: Peer, origin: Origin) throws(Goodbye) {
    if let refusal = refusal(of: peer, origin: origin) { throw refusal }
    remember(peer)
    links[link] = LinkRecord(peer: peer)
    members[peer]?.candidates.append(link)
    // Dials that keep failing are reported once, not each time.
    let isNews = origin == .invitation || members[peer]?.failedDials == 0
    if members[peer]?.link == nil && isNews { report(peer, .connecting) }
  }

  /// The listener has accepted, and both ends know each other's endpoints.
  mutating func accepted(_ link: LinkID, endpoints: SessionEndpoints) {
    guard let peer = links[link]?.peer else { return }
    links[link]?.endpoints = endpoints
    if chooses(for: peer) { choose(for: peer, among: [link]) }
  }

  /// The peer has chosen this link. Returns false when it had no right to.
  mutating func confirmed(_ link: LinkID) -> Bool {
    guard let peer = links[link]?.peer else { return true }
    guard !chooses(for: peer) else { return false }
    if let old = members[peer]?.link {
      // The peer has given the old link up, and this end has not noticed yet.
      let error = NearbyError(.linkLost, "the link to \(peer.name) was lost, and is replaced")
      remove(old, because: error, saying: Goodbye(.duplicate))
    }
    open(link)
    return true
  }

  /// The link in use has answered its challenge, so its rival is one too many.
  mutating func survived(_ link: LinkID, rival: LinkID) {
    if links[link] != nil { abandon(rival, saying: Goodbye(.duplicate)) }
  }

  /// Closes a link unless it has been confirmed meanwhile.
  mutating func abandon(_ link: LinkID, saying goodbye: Goodbye) {
    if let peer = links[link]?.peer, members[peer]?.link != link { close(link, saying: goodbye) }
  }

  mutating func close(_ link: LinkID, saying goodbye: Goodbye) {
    guard let peer = links[link]?.peer else { return }
    remove(link, because: goodbye.error(saidTo: peer.name), saying: goodbye)
    if goodbye.kind == .refused { note(.identityRefused, from: peer) }
    if goodbye.kind != .left { carryOn(with: peer) }
  }

  /// The peer closed the link, or it broke.
  mutating func ended(_ link: LinkID, because error: NearbyError) {
    guard let record = links[link] else { return }
    let peer = record.peer
    let wasInUse = members[peer]?.link == link
    remove(link, because: error, saying: nil)
    if error.code == .peerLeft, wasInUse,
      members[peer]?.profile?.endpoints.membership == record.endpoints?.membership
    {
      members[peer]?.profile = nil
    }
    note(error.code, from: peer)
    carryOn(with: peer)
  }

  /// Confirms the first of `candidates` that is ready, or tests the link that is in their way.
  private mutating func choose(for peer: Peer, among candidates: [LinkID]) {
    for candidate in candidates where links[candidate]?.endpoints != nil {
      if let current = members[peer]?.link {
        // The peer may have dialled again because the old link is dead.
        actions.append(.challenge(current, rival: candidate))
      } else {
        open(candidate)
      }
    }
  }

  private mutating func open(_ link: LinkID) {
    guard let record = links[link], let endpoints = record.endpoints else { return }
    let profile = MemberProfile(peer: record.peer, endpoints: endpoints)
    let others = connections
    members[profile.peer]?.candidates.removeAll { $0 == link }
    members[profile.peer]?.link = link
    members[profile.peer]?.profile = profile
    members[profile.peer]?.policy = .wanted
    renewInterest(in: profile.peer)
    actions.append(.open(link, profile, confirms: chooses(for: profile.peer)))
    report(profile.peer, .connecting)
    report(profile.peer, .connected)
    introduce(profile, over: link, to: others)
    actions.append(.settle(link, nil))
  }

  private mutating func remove(_ link: LinkID, because error: NearbyError, saying goodbye: Goodbye?) {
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
    actions.append(.discard(link, goodbye))
  }

  /// Decides what follows the end of one of the peer's links.
  private mutating func carryOn(with peer: Peer) {
    guard let member = members[peer], member.link == nil else { return }
    if chooses(for: peer) { choose(for: peer, among: member.candidates) }
    let canBeDialled = listens && (member.profile?.endpoints.port ?? 0) != 0
    if !member.hasLinks && !canBeDialled && member.policy != .barred { members[peer] = nil }
    planDial(peer)
  }
}
