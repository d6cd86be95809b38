/// How members learn of each other, and when they dial.
///
/// Whenever a link opens, each end introduces the other to all its members, and all its members to the
/// other. A member takes a dial only from a peer that it has been introduced to or connected with.
extension Mesh {
  mutating func introduce(
    _ newcomer: MemberProfile, over link: LinkID, to others: [(peer: Peer, link: LinkID)]
  ) {
    guard newcomer.endpoints.port != 0 else { return }
    var profiles: [MemberProfile] = []
    for other in others {
      guard let endpoints = links[other.link]?.endpoints, endpoints.port != 0 else { continue }
      profiles.append(MemberProfile(peer: other.peer, endpoints: endpoints))
      actions.append(.introduce([newcomer], over: other.link))
    }
    if !profiles.isEmpty { actions.append(.introduce(profiles, over: link)) }
  }

  mutating func introduced(_ profiles: [MemberProfile], over link: LinkID) {
    guard listens, let introducer = links[link]?.peer, members[introducer]?.link == link else { return }
    for profile in profiles
    where profile.peer != local && profile.peer != introducer && profile.endpoints.port != 0 {
      let member = members[profile.peer]
      let current = member?.link.flatMap { links[$0]?.endpoints }
      guard member?.policy != .barred, current?.membership != profile.endpoints.membership else { continue }
      var merged = profile
      let known = member?.profile?.endpoints
      if let known, known.membership == profile.endpoints.membership {
        merged.endpoints.hosts = known.hosts
        merged.endpoints.prefer(profile.endpoints.hosts)
      } else if member?.policy == .unwilling {
        members[profile.peer]?.policy = .wanted
      }
      remember(profile.peer)
      members[profile.peer]?.profile = merged
      // Every member repeats an introduction. Only one that may be news cuts a pause short.
      if known?.membership != profile.endpoints.membership || member?.ticket == nil
        || member?.failedDials ?? 0 > 3
      {
        renewInterest(in: profile.peer)
        planDial(profile.peer)
      }
    }
  }

  /// Forgets past failures and any planned dial.
  mutating func renewInterest(in peer: Peer) {
    guard var member = members[peer] else { return }
    (member.ticket, member.failedDials, member.dialsAsStranger) = (nil, 0, 0)
    if member.policy == .away { member.policy = .wanted }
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

  /// The profile to dial, or nil when there is no longer a reason to.
  mutating func beginDial(_ peer: Peer, ticket: Int) -> MemberProfile? {
    guard let member = members[peer], member.ticket == ticket else { return nil }
    guard wantsToDial(member) else {
      members[peer]?.ticket = nil
      return nil
    }
    guard hasRoom(for: peer) else {
      dialEnded(peer, ticket: ticket, failure: .sessionFull)
      return nil
    }
    return member.profile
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
    guard let member = members[peer], member.link == nil, member.policy != .barred else { return }
    switch refusal {
    case .identityRefused, .dropped, .protocolViolation: members[peer]?.policy = .unwilling
    case .suspended: members[peer]?.policy = .away
    case .notIntroduced: members[peer]?.dialsAsStranger += 1
    default: break
    }
  }

  private func wantsToDial(_ member: Member) -> Bool {
    guard listens, phase == .running, member.policy == .wanted, !member.hasLinks else { return false }
    return (member.profile?.endpoints.port ?? 0) != 0 && member.failedDials < Limits.redials
      && member.dialsAsStranger < Limits.redialsAsStranger
  }
}
