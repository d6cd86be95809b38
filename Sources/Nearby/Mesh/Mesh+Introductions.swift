/// How members learn of each other, and when they dial.
///
/// Whenever a link opens, each end introduces the other to all its members, and all its members to the
/// other. A member takes a dial only from a peer that it has been introduced to or connected with.
extension Mesh {
  mutating func introduce(_ newcomer: MemberCard, over link: LinkID, to others: [(peer: Peer, link: LinkID)])
  {
    guard newcomer.reach.port != 0 else { return }
    var cards: [MemberCard] = []
    for other in others {
      guard let reach = links[other.link]?.reach, reach.port != 0 else { continue }
      cards.append(MemberCard(peer: other.peer, reach: reach))
      actions.append(.introduce([newcomer], over: other.link))
    }
    if !cards.isEmpty { actions.append(.introduce(cards, over: link)) }
  }

  mutating func introduced(_ cards: [MemberCard], over link: LinkID) {
    guard listens, let introducer = links[link]?.peer, members[introducer]?.link == link else { return }
    for card in cards where card.peer != local && card.peer != introducer && card.reach.port != 0 {
      let member = members[card.peer]
      let current = member?.link.flatMap { links[$0]?.reach }
      guard member?.standing != .barred, current?.membership != card.reach.membership else { continue }
      var merged = card
      let known = member?.card?.reach
      if let known, known.membership == card.reach.membership {
        merged.reach.hosts = known.hosts
        merged.reach.prefer(card.reach.hosts)
      } else if member?.standing == .unwilling {
        members[card.peer]?.standing = .wanted
      }
      remember(card.peer)
      members[card.peer]?.card = merged
      // Every member repeats an introduction. Only one that may be news cuts a pause short.
      if known?.membership != card.reach.membership || member?.ticket == nil || member?.failedDials ?? 0 > 3 {
        renewInterest(in: card.peer)
        planDial(card.peer)
      }
    }
  }

  /// Forgets past failures and any planned dial.
  mutating func renewInterest(in peer: Peer) {
    guard var member = members[peer] else { return }
    (member.ticket, member.failedDials, member.dialsAsStranger) = (nil, 0, 0)
    if member.standing == .away { member.standing = .wanted }
    members[peer] = member
  }

  /// Both ends dial, in case only one can reach the other. The higher waits a little, so that they seldom cross.
  mutating func planDial(_ peer: Peer, atOnce: Bool = false) {
    guard let member = members[peer], member.ticket == nil, wantsToDial(member) else { return }
    var pause = Duration.zero
    if member.failedDials > 0 {
      pause = min(
        Limits.redialPause.lowerBound * (1 << min(member.failedDials - 1, 16)), Limits.redialPause.upperBound)
    }
    if !chooses(for: peer) && !atOnce { pause += Limits.dialCourtesy }
    let ticket = tick()
    members[peer]?.ticket = ticket
    actions.append(.dial(peer, after: pause, ticket: ticket))
  }

  /// The card to dial, or nil when there is no longer a reason to.
  mutating func beginDial(_ peer: Peer, ticket: Int) -> MemberCard? {
    guard let member = members[peer], member.ticket == ticket else { return nil }
    guard wantsToDial(member) else {
      members[peer]?.ticket = nil
      return nil
    }
    guard hasRoom(for: peer) else {
      dialEnded(peer, ticket: ticket, failure: .sessionFull)
      return nil
    }
    return member.card
  }

  mutating func dialEnded(_ peer: Peer, ticket: Int, failure: NearbyError.Code?) {
    guard members[peer]?.ticket == ticket else { return }
    members[peer]?.ticket = nil
    if let failure {
      members[peer]?.failedDials += 1
      note(failure, from: peer)
    }
    planDial(peer)
  }

  /// Learns from a refusal whether dialling again is of any use.
  mutating func note(_ refusal: NearbyError.Code, from peer: Peer) {
    guard let member = members[peer], member.link == nil, member.standing != .barred else { return }
    switch refusal {
    case .identityRefused, .dropped, .protocolViolation: members[peer]?.standing = .unwilling
    case .suspended: members[peer]?.standing = .away
    case .notIntroduced: members[peer]?.dialsAsStranger += 1
    default: break
    }
  }

  private func wantsToDial(_ member: Member) -> Bool {
    guard listens, phase == .running, member.standing == .wanted, !member.hasLinks else { return false }
    return (member.card?.reach.port ?? 0) != 0 && member.failedDials < Limits.redials
      && member.dialsAsStranger < Limits.redialsAsStranger
  }
}
