import NearbySystem

/// Accepts connections, and holds them as strangers until their greeting is over. It answers probes itself.
final class Listener: Sendable {
  /// Takes a link from its dialer's hello on. It refuses the link by throwing, best a `Goodbye`.
  typealias HelloHandler = @Sendable (Link, Peer, Hello) async throws -> Void

  private struct State {
    var socket: Socket?
    var watch: Poller.Watch?
    var strangers: FairEvictionQueue<Link> = FairEvictionQueue(capacity: Limits.strangers)
  }

  let port: UInt16
  private let local: LocalPeer
  private let scope: TaskScope
  private let state: Locked<State>

  /// Binds at once; connections wait in the kernel until `start`. Greetings run in `scope`.
  init(_ local: LocalPeer, port wanted: UInt16 = 0, fallsBackToFreePort: Bool = false, scope: TaskScope)
    throws
  {
    let socket: Socket
    do {
      socket = try .bound(.tcp, port: wanted)
    } catch {
      guard error.code == .addressInUse && fallsBackToFreePort else {
        throw NearbyError(
          error.code == .addressInUse ? .portInUse : .systemFailure,
          "cannot listen on port \(wanted): \(error)",
          cause: error)
      }
      socket = try NearbyError.wrapping("cannot listen") { try .bound(.tcp, port: 0) }
    }
    self.local = local
    self.scope = scope
    port = socket.localAddress?.port ?? wanted
    state = Locked(State(socket: socket))
  }

  func start(_ greet: @escaping HelloHandler) throws {
    try NearbyError.wrapping("cannot listen") {
      try state.withLock { state in
        guard let socket = state.socket else { return }
        state.watch = try Poller.watch(socket.descriptor, for: .readable) { _ in self.acceptSome(greet) }
      }
    }
  }

  /// Stops accepting. Closing the scope then ends the greetings.
  func stop() {
    state.withLock { state in
      state.watch.take()?.cancel()
      state.socket = nil
    }
  }

  private func acceptSome(_ greet: @escaping HelloHandler) {
    var evicted: [Link?] = []
    // Under the lock, so that no greeting starts after `stop` has returned.
    state.withLock { state in
      do {
        for _ in 0..<Limits.turnLength {
          guard let (socket, address) = try state.socket?.accept() else { return }
          guard let link = try? Link(socket, to: address, role: .listener, context: local.tls) else {
            continue
          }
          evicted.append(state.strangers.admit(link, id: link.id, from: address.ip))
          scope.run { await self.attend(link, greet) }
        }
        state.watch?.rearm()
      } catch {
        // Out of descriptors or memory: make room if a stranger holds some, or else wait for it.
        let stranger = state.strangers.evict()
        evicted.append(stranger)
        scope.run { [watch = state.watch] in
          if stranger == nil { try? await Task.sleep(for: Limits.redialPause.lowerBound) }
          watch?.rearm()
        }
      }
    }
    for link in evicted { link?.abort() }
  }

  private func attend(_ link: Link, _ greet: HelloHandler) async {
    defer { state.withLock { _ = $0.strangers.remove(link.id) } }
    do {
      let (peer, hello) = try await link.receiveHello()
      guard hello.purpose == .probe else { return try await greet(link, peer, hello) }
      link.allow(Limits.probe)
      link.send(.hello(Hello(from: local.peer, for: .probe)))
      _ = try await link.ending
    } catch let fault as MalformedData {
      link.reject(fault)
    } catch {
      link.dismiss(saying: error as? Goodbye ?? Goodbye(.left))
    }
  }
}
