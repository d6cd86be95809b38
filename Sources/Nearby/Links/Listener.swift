import NearbySystem

/// Accepts connections, and holds them as strangers until their greeting is over. It serves probes and trials itself.
final class Listener: Sendable {
  /// Takes a link from its dialer's hello on. It refuses the link by throwing, best a `Goodbye`.
  typealias HelloHandler = @Sendable (Link, Peer, Hello) async throws -> Void

  private struct State {
    var announcement: Announcement?
    /// Empty after `stop`.
    var sources: [any PipeListener]
    var strangers: FairEvictionQueue<Link> = FairEvictionQueue(capacity: Limits.strangers)
  }

  /// The port of each source, in their order.
  let ports: [UInt16]
  private let local: LocalPeer
  private let discretion: Discretion
  private let scope: TaskScope
  private let state: Locked<State>

  /// Connections wait in `sources` until `start`. Greetings run in `scope`.
  init(_ local: LocalPeer, on sources: [any PipeListener], with discretion: Discretion, scope: TaskScope) {
    (self.local, self.discretion) = (local, discretion)
    self.scope = scope
    ports = sources.map(\.port)
    state = Locked(State(sources: sources))
  }

  /// For a session's own port, where a probe has no business to learn a name.
  convenience init(onFreeTCPPortFor local: LocalPeer, scope: TaskScope) throws {
    self.init(
      local, on: [try Medium.ip.transport.listen(as: AdvertiserOptions())], with: Discretion(.nowhere),
      scope: scope)
  }

  func start(_ greet: @escaping HelloHandler) throws {
    try NearbyError.wrapping("cannot listen") {
      try state.withLock { state in
        for (index, source) in state.sources.enumerated() {
          try source.start { self.acceptSome(from: index, greet) }
        }
      }
    }
  }

  /// Has probes without IP answered with the announcement's discovery info, while it is visible.
  func tellProbes(of announcement: Announcement?) { state.withLock { $0.announcement = announcement } }

  /// Stops accepting. Closing the scope then ends the greetings.
  func stop() {
    state.withLock { state in
      for source in state.sources { source.close() }
      state.sources = []
    }
  }

  private func acceptSome(from index: Int, _ greet: @escaping HelloHandler) {
    var evicted: [Link?] = []
    // Under the lock, so that no greeting starts after `stop` has returned.
    state.withLock { state in
      guard let source = state.sources.dropFirst(index).first else { return }
      do {
        for _ in 0..<Limits.turnLength {
          guard let pipe = try source.accept() else { return }
          guard let link = try? Link(over: pipe, role: .listener, context: local.tls) else { continue }
          evicted.append(state.strangers.admit(link, id: link.id, from: link.address.hostKey))
          scope.run { await self.attend(link, greet) }
        }
        source.rearm()
      } catch {
        // Out of descriptors or memory: make room if a stranger holds some, or else wait for it.
        let stranger = state.strangers.evict()
        evicted.append(stranger)
        scope.run {
          if stranger == nil { try? await Task.sleep(for: Limits.redialPause.lowerBound) }
          self.state.withLock { $0.sources.dropFirst(index).first?.rearm() }
        }
      }
    }
    for link in evicted { link?.abort() }
  }

  private func attend(_ link: Link, _ greet: HelloHandler) async {
    defer { state.withLock { _ = $0.strangers.remove(link.id) } }
    do {
      let (peer, hello) = try await link.receiveHello()
      if hello.purpose == .path {
        return try await PathFinder.attend(link, from: peer, saying: hello, as: local.peer)
      }
      guard hello.purpose == .probe else { return try await greet(link, peer, hello) }
      link.allow(Limits.probe)
      var answer = Hello(from: await discretion.showing(local.peer, to: peer, at: link.address), for: .probe)
      if !discretion.isListed { answer.features.insert(.unlisted) }
      if link.address.socketAddress == nil {
        answer.info = state.withLock { $0.announcement }?.visibleTXT?.info ?? [:]
      }
      link.send(.hello(answer))
      _ = try await link.ending
    } catch let fault as MalformedData {
      link.reject(fault)
    } catch {
      link.dismiss(saying: error as? Goodbye ?? Goodbye(.left))
    }
  }
}
