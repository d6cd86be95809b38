import NearbySystem

/// Runs a session's `Mesh` on real links.
///
/// The mesh decides under the lock. Its actions run after it, in order, on whichever thread finds nobody
/// else running them; so an action may call back into the driver.
final class MeshDriver: Sendable {
  /// Nil when the peer became connected, or else why not.
  typealias JoinOutcome = Promise<NearbyError?>

  struct State {
    var mesh: Mesh
    var links: [LinkID: (link: Link, outcome: JoinOutcome)] = [:]
    fileprivate var work: Queue<Work> = Queue()
    fileprivate var isWorking: Bool = false
  }

  fileprivate enum Work {
    case action(Mesh.Action)
    case startReader(@Sendable ([SessionEvent]) -> Void, [SessionEvent])
  }

  let local: LocalPeer
  let options: SessionOptions
  let scope: TaskScope
  let messages: MessageQueue = MessageQueue()
  let streams: StreamQueue = StreamQueue()
  let listener: Listener?
  let datagrams: DatagramPort?
  private let paths: PathFinder
  private let events: Broadcast<SessionEvent> = Broadcast()
  private let state: Monitor<State>

  init(_ local: LocalPeer, options: SessionOptions) throws {
    self.local = local
    self.options = options
    scope = TaskScope()
    listener = options.listens ? try Listener(onFreeTCPPortFor: local, scope: scope) : nil
    paths = PathFinder(local, options: options, listener: listener, scope: scope)
    datagrams = try NearbyError.wrapping("cannot open a port for unreliable messages") { [messages] in
      options.allowsUnreliableMessages ? try DatagramPort(deliveringTo: messages) : nil
    }
    let mesh = Mesh(
      local: local.peer, maximumPeers: options.maximumPeers, listens: options.listens,
      membership: .random(in: .min ... .max))
    state = Monitor(State(mesh: mesh))
  }

  /// Says goodbye, and returns when no task, socket or link is left.
  func close() async {
    paths.stop()
    update { $0.mesh.end() }
    // Another thread may be the one that runs the goodbyes.
    if read(\.isWorking) {
      await withoutCancellation { try? await self.state.waitUntil { !$0.isWorking } }
    }
    await scope.close()
    datagrams?.close()
    messages.finish()
    streams.finish()
    events.finish()
  }

  func read<Value>(_ look: (State) throws -> Value) rethrows -> Value { try state.read(look) }

  @discardableResult
  func update<Value>(_ change: (inout State) throws -> Value) rethrows -> Value {
    let (value, isWorker) = try state.update { state in
      let value = try change(&state)
      for action in state.mesh.actions {
        if case .report(let event) = action { messages.place(event) }
        state.work.append(.action(action))
      }
      state.mesh.actions.removeAll()
      let isWorker = !state.isWorking && !state.work.isEmpty
      if isWorker { state.isWorking = true }
      return (value, isWorker)
    }
    while isWorker, let work = nextWork() {
      switch work {
      case .action(let action): perform(action)
      case .startReader(let start, let first): start(first)
      }
    }
    return value
  }

  /// The present states and then every change, with nothing missed or repeated in between.
  func makeEvents() -> AsyncStream<SessionEvent> {
    let (reader, start) = events.makeReader()
    update { $0.work.append(.startReader(start, $0.mesh.currentEvents)) }
    return reader
  }

  /// The owner of each of the session's links.
  func handle(_ arrival: LinkArrival, on link: Link, from peer: Peer) {
    switch arrival {
    case .message(let body): messages.add(body, from: peer, on: link)
    case .stream(let stream): streams.add(ByteStream(stream, on: link, to: peer), to: stream.channel)
    case .frame(.accept(let endpoints)):
      link.allow(Limits.greeting)
      update { $0.mesh.accepted(link.id, endpoints: endpoints.ofPeer(on: link)) }
    case .frame(.confirm):
      if !update({ $0.mesh.confirmed(link.id) }) {
        link.reject(MalformedData("it is not the end that confirms"))
      }
    case .frame(.introduce(let profiles)):
      update { $0.mesh.introduced(profiles.map { $0.heard(on: link) }, over: link.id) }
    case .frame(.addresses(let hints)): paths.note(hints, on: link)
    case .frame(.raise(let round, let message)): paths.note(message, inRound: round, on: link)
    case .frame: break
    case .moved(let route):
      datagrams?.redirect(link.id, to: route.remote)
      options.onMove(route)
    case .ended(let error):
      messages.linkEnded(link.id)
      paths.forget(link)
      update { $0.mesh.ended(link.id, because: error) }
    }
  }

  private func nextWork() -> Work? {
    state.update { state in
      state.isWorking = !state.work.isEmpty
      return state.work.popFirst()
    }
  }

  private func link(_ id: LinkID) -> Link? { read { $0.links[id]?.link } }

  private func perform(_ action: Mesh.Action) {
    switch action {
    case .open(let id, let profile, let confirms):
      guard let link = link(id) else { return }
      // This fails only on a link that has ended, which the mesh is about to hear.
      if profile.endpoints.datagramPort != 0 { try? datagrams?.add(link, to: profile) }
      if confirms { link.send(.confirm) }
      paths.keep(link, to: profile.peer)
    case .settle(let id, let failure):
      read { $0.links[id]?.outcome }?.succeed(failure)
    case .discard(let id, let goodbye):
      datagrams?.remove(id)
      let link = state.update { $0.links.removeValue(forKey: id)?.link }
      if let goodbye { link?.close(saying: goodbye, in: scope) }
    case .challenge(let id, let rival):
      if let link = link(id) { scope.run { await self.challenge(link, rival: rival) } }
    case .introduce(let profiles, let id):
      if let link = link(id) { link.send(.introduce(profiles.map { $0.told(on: link) })) }
    case .dial(let peer, let pause, let ticket):
      scope.run { await self.dial(peer, after: pause, ticket: ticket) }
    case .report(let event):
      events.send(event)
      messages.wake()
      streams.wake()
    }
  }

  private func challenge(_ link: Link, rival: LinkID) async {
    if (try? await withTimeout(Limits.proofOfLife, link.ping)) != nil {
      update { $0.mesh.survived(link.id, rival: rival) }
    } else {
      link.abort(because: MalformedData("it stopped answering"))
    }
  }
}
