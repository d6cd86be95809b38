import NearbySystem

/// Who gets which piece from whom. It has no I/O or clock: its driver reports what happens, calls `advance`, and
/// carries out the orders.
///
/// Members that need the same pieces at about the same time stand in a line. The sender feeds its head, and each
/// of the others fetches from the one before it, so every link carries each piece once. Only the sender's speed
/// rests on the plan: whatever a member is told, it takes no piece but the one that its step names.
struct RelayPlan {
  typealias Seat = Int

  enum Order: Equatable {
    case send(PieceName, to: Seat)
    /// Without a member, it takes back the last such order.
    case fetch(PieceName, from: Seat?, to: Seat)
    /// The member has all, and nobody is to wait for it any more. It has left the plan.
    case release(Seat)
  }

  enum Source: Equatable {
    case undecided, sender
    case member(Seat)
  }

  /// A piece that a member has been told of, and does not have.
  struct Need {
    let name: PieceName
    /// Where it lies in all the contents. Members go through the cells in order, and may skip any.
    let cell: UInt64
    let step: Int
    var source: Source = .undecided
  }

  struct Member {
    /// The one before it in its line, and those directly behind it.
    var parent: Seat?
    var children: [Seat] = []

    var stepCount: Int = 0
    /// The pieces of its last steps, whether or not they have come, and the step of each.
    var recent: Queue<PieceName?> = Queue()
    var kept: [PieceName: Int] = [:]
    var needs: [Need] = []
    var last: Need?
    /// Whether it has been given its last step.
    var isComplete: Bool = false
    var lingered: Duration = .zero

    /// The time that it has taken over so many pieces, less the time for which others kept it waiting.
    var trial: (time: Duration, pieces: Int) = (.zero, 0)
    /// That time for one piece, in its last trial.
    var pace: Duration?
    var slowTrials: Int = 0
    /// For how long it has lacked a piece and got none, nor seen its next come nearer.
    var hunger: Duration = .zero
    /// As the head of a line: how long it has been that, and how long it may.
    var tenure: Duration = .zero
    var term: Duration = RelayLimits.firstTerm

    /// Those that have failed it, and those that it has failed.
    var accused: Set<Seat> = []
    var accusers: Set<Seat> = []
    /// Those that have been slow behind it since one was last quick there.
    var complainers: Set<Seat> = []
    var restLeft: Duration = .zero

    var isAlone: Bool { accused.count >= RelayLimits.failures }

    /// Whether others may stand behind it. If not, it hangs on to the end of a line, and nobody waits for it.
    var isFit: Bool { slowTrials < 2 && accusers.isEmpty && restLeft <= .zero && !isAlone }

    /// How many pieces may be on their way from the sender. They are sent twice if it then gives way as the head.
    var directLimit: Int {
      let count = pace.map { Int(RelayLimits.directTime / max($0, .milliseconds(1))) } ?? 0
      return min(max(count, 2), RelayLimits.directPieces)
    }

    var hasAll: Bool { isComplete && needs.isEmpty }

    func need(_ name: PieceName) -> Need? { needs.first { $0.name == name } }
  }

  /// Those of the members, in the order in which they are served.
  var seats: [Seat] = []
  var orders: [Order] = []
  /// How many pieces shorter lines may have of a link that holds back the longest.
  var sideCredit: Double = 0
  /// By seat. Those that nobody has are blank.
  private var members: [Member] = []
  private var time: Duration = .zero
  private var lastJudged: Duration = .zero

  subscript(seat: Seat) -> Member {
    _read { yield members[seat] }
    _modify { yield &members[seat] }
  }

  /// Lets time pass until `now`, applies `event`, and returns the orders that follow from both.
  mutating func advance(to now: Duration, _ event: (inout RelayPlan) -> Void = { _ in }) -> [Order] {
    if now > time { pass(now - exchange(&time, with: now)) }
    event(&self)
    if time - lastJudged >= RelayLimits.judgingPause {
      lastJudged = time
      for seat in seats { judge(seat) }
    }
    assign()
    for seat in seats
    where self[seat].hasAll && (self[seat].lingered >= RelayLimits.lingering || !isAwaited(seat)) {
      leave(seat)
      orders.append(.release(seat))
    }
    return exchange(&orders, with: [])
  }

  // MARK: Events. Those of one that is no member change nothing.

  mutating func join(_ seat: Seat) {
    while members.count <= seat { members.append(Member()) }
    seats.append(seat)
  }

  mutating func leave(_ seat: Seat) {
    guard seats.contains(seat) else { return }
    passBy(seat)
    attach(seat, to: nil)
    members[seat] = Member()
    seats.removeAll { $0 == seat }
    for other in seats where !self[other].isAlone { self[other].accused.remove(seat) }
  }

  /// The member is given its next step, with the piece that it names, which it must not be keeping.
  mutating func step(_ seat: Seat, naming piece: (name: PieceName, cell: UInt64)?) {
    guard seats.contains(seat) else { return }
    if let piece {
      let need = Need(name: piece.name, cell: piece.cell, step: self[seat].stepCount)
      self[seat].needs.append(need)
      self[seat].last = need
      self[seat].kept[need.name] = need.step
    }
    self[seat].stepCount += 1
    self[seat].recent.append(piece?.name)
    guard self[seat].recent.count > RelayLimits.keptSteps, let dropped = self[seat].recent.popFirst() ?? nil
    else {
      return
    }
    self[seat].kept[dropped] = nil
    for other in seats { recall(for: other) { $0.source == .member(seat) && $0.name == dropped } }
  }

  mutating func complete(_ seat: Seat) { if seats.contains(seat) { self[seat].isComplete = true } }

  /// The member says that it has the pieces for which `isMet` holds.
  mutating func meet(_ seat: Seat, where isMet: (Need) -> Bool) {
    guard seats.contains(seat), case let count = self[seat].needs.count(where: isMet), count > 0 else {
      return
    }
    // On slow links, a piece takes longer than anyone's patience to go down a line.
    let names = self[seat].needs.filter(isMet).map(\.name)
    for other in followers(of: seat) where self[other].needs.first.map({ names.contains($0.name) }) == true {
      self[other].hunger = .zero
    }
    self[seat].needs.removeAll(where: isMet)
    self[seat].trial.pieces += count
    self[seat].hunger = .zero
  }

  /// The member says that `source` has failed it. Nobody can tell which of the two is at fault, so its word counts
  /// until it has said that of too many.
  mutating func miss(_ seat: Seat, from source: Seat) {
    guard seats.contains(seat), self[seat].needs.contains(where: { $0.source == .member(source) }) else {
      return
    }
    self[seat].accused.insert(source)
    self[source].accusers.insert(seat)
    passBy(source)
    guard self[seat].isAlone else { return }
    for other in seats { self[other].accusers.remove(seat) }
    passBy(seat)
    detach(seat)
  }

  // MARK: Changing lines

  mutating func attach(_ seat: Seat, to parent: Seat?) {
    let former = self[seat].parent
    guard former != parent else { return }
    if let former { self[former].children.removeAll { $0 == seat } }
    if let parent { self[parent].children.append(seat) }
    self[seat].parent = parent
    self[seat].trial = (.zero, 0)
    self[seat].tenure = .zero
  }

  /// Takes a member out of its line, and takes back what it was to fetch.
  mutating func detach(_ seat: Seat) {
    attach(seat, to: nil)
    recall(for: seat) { $0.source != .sender }
  }

  /// Has those behind a member close up, and get nothing more from it. The next head takes over a head's measure.
  mutating func passBy(_ seat: Seat) {
    let member = self[seat]
    for child in member.children {
      attach(child, to: member.parent)
      guard member.parent == nil, self[child].isFit else { continue }
      self[child].pace = member.pace
      self[child].term = member.term
    }
    for other in seats { recall(for: other) { $0.source == .member(seat) } }
  }

  private mutating func recall(for seat: Seat, where isRecalled: (Need) -> Bool) {
    while let place = self[seat].needs.firstIndex(where: { $0.source != .undecided && isRecalled($0) }) {
      self[seat].needs[place].source = .undecided
      orders.append(.fetch(self[seat].needs[place].name, from: nil, to: seat))
    }
  }

  private func isAwaited(_ seat: Seat) -> Bool {
    self[seat].children.contains { self[$0].isFit && !self[$0].hasAll }
      || seats.contains { self[$0].needs.contains { $0.source == .member(seat) } }
  }
}
