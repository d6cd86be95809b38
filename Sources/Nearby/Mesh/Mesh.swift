/// Who is in a session and over which link, with no I/O or clock. Its driver carries out `actions`.
///
/// A pair may briefly have several links, since both may dial at once. The lower peer of the two chooses:
/// it confirms one link and refuses the others, and neither end uses a link before that. So no message is
/// ever sent on a link that then loses.
struct Mesh {
  enum Origin: Sendable {
    /// A program on each side agreed.
    case invitation
    /// Another member introduced the two, or they were connected before.
    case introduction
  }

  enum Action {
    /// The link has become the pair's. The end that chose it sends `confirm`.
    case open(LinkID, MemberProfile, confirms: Bool)
    /// The attempt on this link is over: nil when the peer is connected, over whichever link.
    case settle(LinkID, NearbyError?)
    /// Forget the link, after closing it with this goodbye if there is one.
    case discard(LinkID, Goodbye?)
    /// Ping the link. Report an answer to `survived`, and abort it otherwise.
    case challenge(LinkID, rival: LinkID)
    case introduce([MemberProfile], over: LinkID)
    /// After the pause, call `beginDial`, and then `dialEnded`.
    case dial(Peer, after: Duration, ticket: Int)
    case report(SessionEvent)
  }

  enum Phase { case running, suspended, ended }

  struct Member {
    /// Whether this end dials the member, and whether it takes the member's own dials.
    enum DialPolicy {
      case wanted
      /// Suspended: it will dial when it resumes.
      case away
      /// One end refused or dropped the other. It may still dial, and is judged again.
      case unwilling
      /// Dropped by this end, until it is invited again.
      case barred
    }

    /// Nil until the peer has been connected or introduced.
    var profile: MemberProfile?
    var policy: DialPolicy = .wanted
    var link: LinkID?
    /// Links that are not yet confirmed, oldest first.
    var candidates: [LinkID] = []
    var reported: SessionEvent.State = .notConnected
    /// Names the dial that is planned or running.
    var ticket: Int?
    var failedDials: Int = 0
    var dialsAsStranger: Int = 0
    /// Orders members by when they were last linked or introduced.
    var lastSeen: Int = 0

    var hasLinks: Bool { link != nil || !candidates.isEmpty }
  }

  struct LinkRecord {
    let peer: Peer
    /// Nil until the invitation is accepted.
    var endpoints: SessionEndpoints?
  }

  let local: Peer
  let maximumPeers: Int
  /// Whether this session has a port for other members. Without one it only has the links it is given.
  let listens: Bool
  var membership: UInt64
  var phase: Phase = .running
  var members: [Peer: Member] = [:]
  var links: [LinkID: LinkRecord] = [:]
  var actions: [Action] = []
  private var lastTick: Int = 0

  init(local: Peer, maximumPeers: Int, listens: Bool, membership: UInt64) {
    self.local = local
    self.maximumPeers = maximumPeers
    self.listens = listens
    self.membership = membership
  }

  /// The links that are in use, in the order of their peers.
  var connections: [(peer: Peer, link: LinkID)] {
    members.values.compactMap { member in member.link.map { (links[$0]!.peer, $0) } }.sorted { $0.0 < $1.0 }
  }

  /// The last event of each peer that is connected or connecting.
  var currentEvents: [SessionEvent] {
    members.filter { $0.value.reported != .notConnected }.sorted { $0.key < $1.key }
      .map { SessionEvent(peer: $0.value.profile?.peer ?? $0.key, state: $0.value.reported, reason: nil) }
  }

  // MARK: What the program asks

  mutating func drop(_ peer: Peer) {
    guard let member = members[peer] else { return }
    members[peer]?.policy = .barred
    for link in member.candidates + [member.link].compactMap({ $0 }) {
      close(link, saying: Goodbye(.dropped))
    }
  }

  /// Says goodbye to everyone and forgets them.
  mutating func leave() {
    closeAll(saying: Goodbye(.left))
    members = [:]
    membership &+= 1
  }

  mutating func suspend() {
    guard phase == .running else { return }
    phase = .suspended
    closeAll(saying: Goodbye(.suspended))
  }

  mutating func resume() {
    guard phase == .suspended else { return }
    phase = .running
    for peer in members.keys.sorted() {
      renewInterest(in: peer)
      planDial(peer, atOnce: true)
    }
  }

  mutating func end() {
    phase = .ended
    leave()
  }

  // MARK: Shared steps

  /// A number that is higher each time.
  mutating func tick() -> Int {
    lastTick += 1
    return lastTick
  }

  mutating func report(_ peer: Peer, _ state: SessionEvent.State, because reason: NearbyError? = nil) {
    guard let reported = members[peer]?.reported, reported != state else { return }
    members[peer]?.reported = state
    actions.append(.report(SessionEvent(peer: peer, state: state, reason: reason)))
  }

  /// Makes an entry for `peer`, in place of the one absent longest when there are too many.
  mutating func remember(_ peer: Peer) {
    if members[peer] == nil && members.count >= Limits.knownMembers {
      // A flood of introductions must not lift a bar.
      func rank(_ member: Member) -> (Int, Int) { (member.policy == .barred ? 1 : 0, member.lastSeen) }
      let absent = members.lazy.filter { !$0.value.hasLinks }
      if let oldest = absent.min(by: { rank($0.value) < rank($1.value) }) { members[oldest.key] = nil }
    }
    let now = tick()
    members[peer, default: Member()].lastSeen = now
  }

  /// Candidates go first, so that none takes the place of a link that is closed after it.
  private mutating func closeAll(saying goodbye: Goodbye) {
    let used = connections.map(\.link)
    for link in links.keys.sorted().filter({ !used.contains($0) }) + used { close(link, saying: goodbye) }
  }
}
