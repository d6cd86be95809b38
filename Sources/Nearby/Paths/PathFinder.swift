import NearbySystem

/// What a session's links share for finding other paths: this machine's interfaces, the peers' hints, a port.
///
/// It opens nothing until a link has lasted.
final class PathFinder: Sendable {
  /// All that decides which paths one link has.
  struct PathFacts: Equatable, Sendable {
    /// The interfaces that have a link, and those of them on which new paths may start.
    var running: [NetworkInterface] = []
    var usable: [NetworkInterface] = []
    var hints: PathHints?
  }

  private struct State {
    var interfaces: PathFacts = PathFacts()
    var hints: [LinkID: PathHints] = [:]
    var raisers: [LinkID: PathRaiser] = [:]
    var monitor: InterfaceMonitor?
    var listener: Listener?
    var isStopped: Bool = false

    func facts(for link: LinkID) -> PathFacts {
      PathFacts(running: interfaces.running, usable: interfaces.usable, hints: hints[link])
    }
  }

  private static let exporterLabel: String = "EXPORTER-nearby-path"
  /// The links that can move, by the secret that names each. A trial may come to any port of the process.
  private static let movable: Locked<[[UInt8]: (link: Link, peer: Peer)]> = Locked([:])

  let local: LocalPeer
  private let options: SessionOptions
  private let scope: TaskScope
  private let state: Monitor<State>

  /// `listener` is the session's own, if it has one.
  init(_ local: LocalPeer, options: SessionOptions, listener: Listener?, scope: TaskScope) {
    self.local = local
    self.scope = scope
    self.options = options
    state = Monitor(State(listener: listener))
  }

  var media: [Medium] { options.media }

  /// Keeps an open link on its best path for as long as it lives.
  func keep(_ link: Link, to peer: Peer) {
    guard media.contains(.ip), link.update({ $0.multiplexer.canMove }) else { return }
    let maker = link.address.socketAddress == nil ? media.compactMap(\.pathMaker).first : nil
    let raiser = maker.flatMap {
      try? PathRaiser(link, to: peer, maker: $0, finder: self, options: options)
    }
    // Whatever stops these leaves the link on the path that it has.
    scope.run { try? await self.keepOnceLasting(link, to: peer, raiser: raiser) }
    guard let raiser else { return }
    state.update { $0.raisers[link.id] = raiser }
    scope.run {
      try? await raiser.run()
      self.state.update { $0.raisers[link.id] = nil }
    }
  }

  func note(_ hints: PathHints, on link: Link) { state.update { $0.hints[link.id] = hints } }

  func note(_ message: [UInt8], inRound round: UInt32, on link: Link) {
    if let raiser = state.read({ $0.raisers[link.id] }) { return raiser.receive(message, inRound: round) }
    if !message.isEmpty { link.send(.raise(round: round, [])) }
  }

  /// Looks at the interfaces again, since a maker has raised one.
  func listInterfaces() { state.update { $0.interfaces = (try? list()) ?? $0.interfaces } }

  func forget(_ link: Link) { state.update { $0.hints[link.id] = nil } }

  func facts(for link: Link) -> PathFacts { state.read { $0.facts(for: link.id) } }

  func change(from facts: PathFacts, for link: Link) async throws {
    try await state.waitUntil { $0.facts(for: link.id) != facts }
  }

  /// Stops listening, also on the session's own port. Call it before the scope closes.
  func stop() {
    let listener = state.update { state in
      (state.monitor, state.isStopped) = (nil, true)
      return state.listener
    }
    listener?.stop()
  }

  /// Serves a trial that a peer has dialled, until it is over.
  static func attend(_ trial: Link, from peer: Peer, saying hello: Hello, as local: Peer) async throws {
    guard let (link, owner) = movable.withLock({ $0[hello.codeShare] }), owner == peer else {
      throw Goodbye(.stranger)
    }
    try trial.deliver { if case .frame(.move(let request)) = $0 { link.answer(request, on: trial) } }
    trial.send(.hello(Hello(from: local, for: .path)))
    _ = try await trial.ending
  }

  private func keepOnceLasting(_ link: Link, to peer: Peer, raiser: PathRaiser?) async throws {
    let opened = ContinuousClock.now
    var sample: PathSample
    repeat {
      try await Task.sleep(for: Limits.pathSample)
      sample = try PathSample(of: link)
    } while sample.progress.written + sample.receivedCount < Limits.batchSize
      && sample.time - opened < Limits.pathCheck

    let secret = try link.exportSecret(label: Self.exporterLabel, count: CodeExchange.shareSize)
    Self.movable.withLock { $0[secret] = (link, peer) }
    defer { Self.movable.withLock { $0[secret] = nil } }
    var keeper = PathKeeper(link, to: peer, secret: secret, port: try start(), finder: self, raiser: raiser)
    try await keeper.run()
  }

  /// Starts to follow the interfaces and to listen, and returns the port.
  private func start() throws -> UInt16 {
    try state.update { state in
      guard !state.isStopped else { throw CancellationError() }
      if state.monitor == nil {
        let monitor = try InterfaceMonitor { [weak self] in self?.refresh() }
        (state.interfaces, state.monitor) = (try list(), monitor)
      }
      if let listener = state.listener { return listener.ports[0] }
      let listener = try Listener(onFreeTCPPortFor: local, scope: scope)
      try listener.start { _, _, _ in throw Goodbye(.unsupported) }
      state.listener = listener
      return listener.ports[0]
    }
  }

  private func refresh() {
    state.update { state in
      if state.monitor?.takeChange() == true, let interfaces = try? list() { state.interfaces = interfaces }
    }
  }

  private func list() throws -> PathFacts {
    let running = try NetworkInterface.all().filter { $0.flags.contains(.running) }
    let choice = DiscoveryOptions(interfaces: options.interfaces)
    let usable = running.filter { interface in
      (choice.obstacle(to: interface) == nil && !interface.flags.contains(.loopback))
        || media.contains { $0.pathMaker?.hasRaised(interface.name) == true }
    }
    return PathFacts(running: running, usable: usable)
  }
}
