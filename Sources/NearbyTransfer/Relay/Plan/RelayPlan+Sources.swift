/// Where each piece comes from: the end of a line that has it, or else the sender.
extension RelayPlan {
  /// Decides each member's needs in order, as far as they can be. One decision may let the next in line follow.
  mutating func assign() {
    let favoured = crowdedLine
    var isChanged = true
    while isChanged {
      isChanged = false
      for seat in seats {
        while let place = self[seat].needs.firstIndex(where: { $0.source == .undecided }),
          decide(place, of: seat, favouring: favoured)
        {
          isChanged = true
        }
      }
    }
  }

  mutating func sendDirectly(_ place: Int, to seat: Seat) {
    self[seat].needs[place].source = .sender
    orders.append(.send(self[seat].needs[place].name, to: seat))
  }

  func fitChildren(of seat: Seat) -> [Seat] { self[seat].children.filter { self[$0].isFit } }

  /// The member behind whom `seat` belongs, from `start` on. Of two behind one member, the later gives way.
  func endOfLine(from start: Seat, for seat: Seat) -> Seat {
    var end = start
    while let next = fitChildren(of: end).filter({ $0 != seat }).min(),
      !(self[seat].parent == end && self[seat].isFit && seat < next)
    {
      end = next
    }
    return end
  }

  func head(of seat: Seat) -> Seat { self[seat].parent.map(head) ?? seat }

  /// All that stand behind a member.
  func followers(of seat: Seat) -> [Seat] { self[seat].children.flatMap { [$0] + followers(of: $0) } }

  /// Returns false if the need has to wait.
  private mutating func decide(_ place: Int, of seat: Seat, favouring favoured: (head: Seat, length: Int)?)
    -> Bool
  {
    let need = self[seat].needs[place]
    guard !fitChildren(of: seat).contains(where: { isLeftBehind($0, by: seat, at: need.step) }) else {
      return false
    }
    attach(seat, to: self[seat].isAlone ? nil : parent(for: need, of: seat))
    if let parent = self[seat].parent {
      guard offers(parent, need.name, to: seat) else { return false }
      self[seat].needs[place].source = .member(parent)
      orders.append(.fetch(need.name, from: parent, to: seat))
      return true
    }
    guard self[seat].needs.count(where: { $0.source == .sender }) < self[seat].directLimit else {
      return false
    }
    if favoured?.head == seat {
      sideCredit = min(sideCredit + RelayLimits.sideShare, 2)
    } else if let favoured, followers(of: seat).count < favoured.length {
      guard sideCredit >= 1 else { return false }
      sideCredit -= 1
      seats = seats.filter { $0 != seat } + [seat]
    }
    sendDirectly(place, to: seat)
    return true
  }

  /// A member that offers the piece or is about to, if there is one.
  private func parent(for need: Need, of seat: Seat) -> Seat? {
    func end(from start: Seat?) -> Seat? {
      guard let end = start.map({ endOfLine(from: $0, for: seat) }) else { return nil }
      return offers(end, need.name, to: seat) || expects(end, need) ? end : nil
    }
    if let end = end(from: self[seat].parent) { return end }
    let holders = seats.filter { $0 != seat && offers($0, need.name, to: seat) && !isBehind($0, seat) }
    return end(from: holders.first) ?? holders.min { self[$0].children.count < self[$1].children.count }
  }

  /// Whether `holder` has the piece, or is getting it by a way that does not lead through `seat`.
  private func offers(_ holder: Seat, _ name: PieceName, to seat: Seat) -> Bool {
    guard self[holder].isFit, let step = self[holder].kept[name],
      self[holder].stepCount - step <= RelayLimits.offeredSteps, self[holder].need(name)?.source != .undecided
    else { return false }
    var link = holder
    while case .member(let source) = self[link].need(name)?.source {
      guard source != seat else { return false }
      link = source
    }
    return true
  }

  private func expects(_ seat: Seat, _ need: Need) -> Bool {
    if let own = self[seat].need(need.name) { return own.source == .undecided }
    return !self[seat].isComplete && self[seat].last.map { $0.cell < need.cell } == true
  }

  private func isBehind(_ follower: Seat, _ seat: Seat) -> Bool {
    self[follower].parent.map { $0 == seat || isBehind($0, seat) } ?? false
  }

  private func isLeftBehind(_ child: Seat, by seat: Seat, at step: Int) -> Bool {
    guard !self[child].hasAll, let name = (self[child].needs.first ?? self[child].last)?.name,
      let reached = self[seat].kept[name]
    else { return false }
    return step - reached > RelayLimits.leadSteps
  }

  /// The longest line, if the sender's link is what holds it back. A piece for it serves many.
  private var crowdedLine: (head: Seat, length: Int)? {
    let heads = seats.filter { self[$0].parent == nil }
    guard heads.count > 1,
      let (head, line) = heads.map({ ($0, followers(of: $0)) }).max(by: { $0.1.count < $1.1.count }),
      self[head].needs.contains(where: { $0.source == .sender }), let pace = self[head].pace,
      let usual = usualPace(of: line.filter { self[$0].isFit }), pace > usual * RelayLimits.crowdedFactor
    else { return nil }
    return (head, line.count)
  }
}
