import Testing

@testable import Nearby

/// Meshes on a simulated network, with a clock that jumps to the next event. It plays `MeshDriver`'s part.
final class MeshSimulation {
  /// A link, which has the same ID at both ends.
  private final class Wire {
    let id: LinkID
    let ends: [Int]
    var isCut: Bool = false
    var closedEnds: Set<Int> = []
    var lastArrival: [Int: Int] = [:]
    var onDialEnd: ((NearbyError.Code?) -> Void)?

    init(id: LinkID, ends: [Int]) {
      self.id = id
      self.ends = ends
    }

    func other(than node: Int) -> Int { ends[0] == node ? ends[1] : ends[0] }
  }

  var dice: Dice
  let peers: [Peer]
  private(set) var meshes: [Mesh]
  /// Pairs of which the first does not admit the second, and of which the first cannot dial the second.
  var refusals: Set<[Int]> = []
  var firewalls: Set<[Int]> = []
  private(set) var reported: [[Int]: SessionEvent.State] = [:]

  private var wires: [Wire] = []
  private var milliseconds: Int = 0
  private var agenda: [(time: Int, step: () -> Void)] = []

  init(seed: Int, size: Int) {
    dice = Dice(seed: seed)
    let id = DeviceID(bytes: [UInt8](repeating: 0, count: 32))!
    peers = (0..<size).map { Peer(id: id, instance: UInt64($0), name: "\($0)") }
    meshes = peers.map { Mesh(local: $0, maximumPeers: 32, listens: true, membership: $0.instance << 32) }
  }

  func run(for duration: Int) {
    let end = milliseconds + duration
    while let next = agenda.last, next.time <= end {
      agenda.removeLast()
      milliseconds = next.time
      next.step()
    }
    milliseconds = end
  }

  @discardableResult
  func change<Value>(_ node: Int, _ body: (inout Mesh) -> Value) -> Value {
    let value = body(&meshes[node])
    let actions = meshes[node].actions
    meshes[node].actions = []
    for action in actions { perform(action, at: node) }
    return value
  }

  func link(from node: Int, to other: Int) -> LinkID? { meshes[node].members[peers[other]]?.link }

  /// Cuts a link without a word. Each end notices in its own time.
  func cut(_ id: LinkID) {
    let wire = wires[id]
    wire.isCut = true
    for node in wire.ends {
      after(dice.roll(0..<14_000)) { self.end(wire, at: node, NearbyError(.linkLost, "")) }
    }
  }

  func connect(
    _ dialer: Int, to listener: Int, origin: Mesh.Origin, then finish: ((NearbyError.Code?) -> Void)? = nil
  ) {
    let wire = Wire(id: wires.count, ends: [dialer, listener])
    wires.append(wire)
    guard !firewalls.contains(wire.ends) else { return after(10_000) { finish?(.unreachable) } }
    send(on: wire, from: dialer) { [self] in
      let refusal =
        origin == .introduction ? meshes[listener].refusal(of: peers[dialer], origin: origin) : nil
      send(on: wire, from: listener) { [self] in
        if let refusal { return finish?(refusal.error(heardFrom: "").code) ?? () }
        wire.onDialEnd = finish
        guard propose(wire, at: dialer, origin: origin) else { return }
        let invite = endpoints(of: dialer)
        send(on: wire, from: dialer) { self.welcome(wire, endpoints: invite, origin: origin) }
      }
    }
  }

  private func welcome(_ wire: Wire, endpoints invite: SessionEndpoints, origin: Mesh.Origin) {
    let (dialer, listener) = (wire.ends[0], wire.ends[1])
    guard propose(wire, at: listener, origin: origin) else { return }
    let accept = endpoints(of: listener)
    send(on: wire, from: listener) { self.change(dialer) { $0.accepted(wire.id, endpoints: accept) } }
    change(listener) { $0.accepted(wire.id, endpoints: invite) }
  }

  private func propose(_ wire: Wire, at node: Int, origin: Mesh.Origin) -> Bool {
    let other = wire.other(than: node)
    if let refusal = meshes[node].refusal(of: peers[other], origin: origin) {
      close(wire, at: node, saying: refusal)
      if node == wire.ends[0] { wire.onDialEnd?(refusal.error(saidTo: "").code) }
      return false
    }
    change(node) { try? $0.propose(wire.id, to: peers[other], origin: origin) }
    guard refusals.contains([node, other]) else { return true }
    change(node) { $0.abandon(wire.id, saying: Goodbye(.refused)) }
    return false
  }

  private func perform(_ action: Mesh.Action, at node: Int) {
    switch action {
    case .open(let id, _, let confirms):
      guard confirms else { return }
      let other = wires[id].other(than: node)
      send(on: wires[id], from: node) { #expect(self.change(other) { $0.confirmed(id) }) }
    case .settle(let id, let failure):
      if node == wires[id].ends[0] { after(0) { self.wires[id].onDialEnd?(failure?.code) } }
    case .discard(let id, let goodbye):
      if let goodbye { close(wires[id], at: node, saying: goodbye) }
    case .challenge(let id, let rival):
      challenge(wires[id], at: node, rival: rival)
    case .introduce(let profiles, let id):
      send(on: wires[id], from: node) {
        self.change(self.wires[id].other(than: node)) { $0.introduced(profiles, over: id) }
      }
    case .dial(let peer, let pause, let ticket):
      after(Int(pause / .milliseconds(1))) { [self] in
        guard change(node, { $0.beginDial(peer, ticket: ticket) }) != nil else { return }
        connect(node, to: Int(peer.instance), origin: .introduction) { failure in
          self.change(node) { $0.dialEnded(peer, ticket: ticket, failure: failure) }
        }
      }
    case .report(let event):
      let before =
        reported.updateValue(event.state, forKey: [node, Int(event.peer.instance)]) ?? .notConnected
      #expect(before != event.state && (event.state != .connected || before == .connecting))
      #expect((event.reason != nil) == (event.state == .notConnected))
    }
  }

  private func challenge(_ wire: Wire, at node: Int, rival: LinkID) {
    var hasAnswered = false
    send(on: wire, from: node) {
      self.send(on: wire, from: wire.other(than: node)) {
        hasAnswered = true
        self.change(node) { $0.survived(wire.id, rival: rival) }
      }
    }
    after(4000) { if !hasAnswered { self.end(wire, at: node, NearbyError(.linkLost, "")) } }
  }

  private func close(_ wire: Wire, at node: Int, saying goodbye: Goodbye) {
    send(on: wire, from: node) { self.end(wire, at: wire.other(than: node), goodbye.error(heardFrom: "")) }
    wire.closedEnds.insert(node)
  }

  private func end(_ wire: Wire, at node: Int, _ error: NearbyError) {
    if wire.closedEnds.insert(node).inserted { change(node) { $0.ended(wire.id, because: error) } }
  }

  /// Frames on one wire keep their order, and are now and then much later than those on others.
  private func send(on wire: Wire, from node: Int, _ arrive: @escaping () -> Void) {
    guard !wire.closedEnds.contains(node) else { return }
    let target = wire.other(than: node)
    let time = max(
      wire.lastArrival[target, default: 0], milliseconds + dice.roll(0..<(dice.roll(0..<8) == 0 ? 900 : 20)))
    wire.lastArrival[target] = time
    after(time - milliseconds) { if !wire.isCut && !wire.closedEnds.contains(target) { arrive() } }
  }

  private func after(_ delay: Int, _ step: @escaping () -> Void) {
    let time = milliseconds + delay
    agenda.insert((time, step), at: agenda.firstIndex { $0.time <= time } ?? agenda.count)
  }

  private func endpoints(of node: Int) -> SessionEndpoints {
    SessionEndpoints(membership: meshes[node].membership, port: 1)
  }
}
