import NearbySystem
import Testing

@testable import NearbyTransfer

/// A sender's plan and its members on simulated links, which are shared fairly. Rates are in pieces a second.
struct RoomSimulation {
  static let rate = 50.0

  struct Member {
    enum Habit: CaseIterable { case honest, lying, silent, unableToDial }

    var (up, down, disk) = (rate, rate, 1000.0)
    var habit = Habit.honest
    var joins = 0.0
    var dies = Double.infinity
    /// Nil for all of them.
    var cells: [UInt64]?

    private(set) var finished: Double?
    fileprivate var isPresent = false
    fileprivate var (stepped, used, diskTime) = (0, 0, 0.0)
    fileprivate var held: Set<UInt64> = []

    init(_ change: (inout Member) -> Void = { _ in }) { change(&self) }

    fileprivate mutating func use(at time: Double) {
      while used < stepped, held.contains(cells![used]), diskTime <= time {
        (used, diskTime) = (used + 1, max(diskTime, time - 0.01) + 1 / disk)
      }
      if used == cells!.count { finished = finished ?? time }
    }
  }

  private struct Route: Hashable {
    /// Nil for the sender.
    let from: Int?
    let to: Int
  }

  private static let tick = 0.004

  private(set) var members: [Member]
  /// In copies of all pieces.
  private(set) var sent = 0.0
  var senderRate = rate
  /// The rate of a medium that all share.
  var sharedRate = Double.infinity

  private let pieces: Int
  private var plan = RelayPlan()
  private var time = 0.0
  private var routes: [Route: (cells: [UInt64], progress: Double)] = [:]

  init(_ members: [Member], pieces: Int = 300) {
    (self.members, self.pieces) = (members, pieces)
    for seat in members.indices {
      self.members[seat].cells = members[seat].cells ?? Array(0..<UInt64(pieces))
    }
  }

  /// When the last of these members had all, in times for one copy.
  func time(of seats: some Sequence<Int>) -> Double {
    seats.map { members[$0].finished ?? .infinity }.max()! / (Double(pieces) / Self.rate)
  }

  /// Runs until `seats` have all, or else all that live.
  mutating func run(until seats: [Int]? = nil) {
    let awaited = seats ?? members.indices.filter { members[$0].dies == .infinity }
    while time < 200, awaited.contains(where: { members[$0].finished == nil }) {
      time += Self.tick
      let (arrivals, misses) = carry()
      let orders = plan.advance(to: .seconds(time)) { [time] plan in
        for (seat, cell) in arrivals { plan.meet(seat) { $0.cell == cell } }
        for route in misses { plan.miss(route.to, from: route.from!) }
        for seat in members.indices { Self.live(&members[seat], at: seat, time: time, in: &plan) }
      }
      for order in orders { obey(order) }
    }
  }

  private static func live(_ member: inout Member, at seat: Int, time: Double, in plan: inout RelayPlan) {
    if time >= member.joins, time < member.joins + 1.5 * tick, !member.isPresent {
      member.isPresent = true
      plan.join(seat)
    }
    if time >= member.dies, exchange(&member.isPresent, with: false) { plan.leave(seat) }
    guard time >= member.joins, time < member.dies else { return }
    member.use(at: time)
    while member.stepped < member.cells!.count, member.stepped - member.used < 16 {
      let cell = member.cells![member.stepped]
      plan.step(seat, naming: (PieceName(words: SIMD4(cell, 0, 0, 0)), cell))
      member.stepped += 1
    }
    if member.stepped == member.cells!.count { plan.complete(seat) }
  }

  private mutating func obey(_ order: RelayPlan.Order) {
    switch order {
    case .send(let name, let seat):
      routes[Route(from: nil, to: seat), default: ([], 0)].cells.append(name.words[0])
    case .fetch(let name, let source?, let seat):
      #expect(source != seat && members[source].isPresent)
      routes[Route(from: source, to: seat), default: ([], 0)].cells.append(name.words[0])
    case .fetch(let name, nil, let seat):
      for route in routes.keys where route.to == seat && route.from != nil {
        routes[route]!.cells.removeAll { $0 == name.words[0] }
        if routes[route]!.cells.isEmpty { routes[route] = nil }
      }
    case .release(let seat):
      #expect(members[seat].held.count == members[seat].cells!.count)
      members[seat].isPresent = false
    }
  }

  private func nextCell(on route: Route) -> UInt64? {
    guard members[route.to].isPresent else { return nil }
    guard let from = route.from else { return routes[route]!.cells.first }
    guard members[from].isPresent, members[from].habit != .silent, members[route.to].habit != .unableToDial
    else {
      return nil
    }
    return routes[route]!.cells.first(where: members[from].held.contains)
  }

  private mutating func carry() -> (arrivals: [(Int, UInt64)], misses: [Route]) {
    var (arrivals, misses): ([(Int, UInt64)], [Route]) = ([], [])
    let active = routes.keys.filter { nextCell(on: $0) != nil }.sorted {
      ($0.to, $0.from ?? -1) < ($1.to, $1.from ?? -1)
    }
    for (route, rate) in fairRates(of: active) {
      routes[route]!.progress += rate * Self.tick
      if route.from == nil { sent += rate * Self.tick / Double(pieces) }
      while routes[route]!.progress >= 1, let cell = nextCell(on: route) {
        routes[route]!.progress -= 1
        routes[route]!.cells.removeAll { $0 == cell }
        guard route.from.map({ members[$0].habit }) != .lying else {
          misses.append(route)
          break
        }
        members[route.to].held.insert(cell)
        arrivals.append((route.to, cell))
      }
    }
    return (arrivals, misses)
  }

  /// Each in turn, from the narrowest on, gets its share of what the others have left.
  private func fairRates(of active: [Route]) -> [(Route, Double)] {
    var left = members.map(\.down) + members.map(\.up) + [senderRate, sharedRate]
    var users = left.map { _ in 0.0 }
    var waiting = active.map { ($0, [$0.to, members.count + ($0.from ?? members.count), left.count - 1]) }
    for (_, links) in waiting { for link in links { users[link] += 1 } }
    func share(_ links: [Int]) -> Double { links.map { left[$0] / users[$0] }.min()! }
    waiting = waiting.map { ($0, share($0.1)) }.sorted { $0.1 < $1.1 }.map(\.0)
    return waiting.map { route, links in
      let rate = share(links)
      for link in links { (left[link], users[link]) = (left[link] - rate, users[link] - 1) }
      return (route, rate)
    }
  }
}
