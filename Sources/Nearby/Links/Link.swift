import NearbySystem
import Synchronization

/// Tells a process's links apart.
typealias LinkID = Int

/// One `BytePipe` under mutual TLS, carrying frames.
///
/// It has no task of its own. Writers encrypt and send on their own threads, the poller's thread receives
/// and decrypts, and one lock keeps them apart. It lives until it is closed, lost or aborted.
final class Link: Sendable {
  private static let lastID: Atomic<LinkID> = Atomic(0)
  private static let receiveBuffers: BufferPool = BufferPool(bufferSize: Limits.batchSize, spareLimit: 1)

  let id: LinkID = Link.lastID.wrappingAdd(1, ordering: .relaxed).newValue
  let role: LinkRole
  /// The other end.
  let address: PeerAddress
  let localIP: SocketAddress?
  private let state: Locked<LinkState>

  /// Takes over a pipe that is connected or connecting, and starts the handshake.
  init(over pipe: any BytePipe, role: LinkRole, context: TLSContext) throws {
    self.role = role
    address = pipe.remoteAddress
    localIP = pipe.localIP
    let transport = try EncryptedPipe(pipe, context: context, role: role)
    state = Locked(
      LinkState(multiplexer: Multiplexer(role: role, peerName: "\(address)"), transport: transport))
    do {
      try update { _ in
        if role == .dialer { _ = try transport.tls.shakeHands() }
        transport.flush()
        try Heartbeat.add(self)
        try pipe.start { self.handle($0) }
      }
    } catch {
      abort()
      throw error
    }
  }

  var isLoopback: Bool { address.socketAddress?.isLoopback ?? false }

  /// Changes the state under the lock and sends what that produced. Then tells the owner and wakes tasks.
  @discardableResult
  func update<Value>(_ change: (inout LinkState) throws -> Value) rethrows -> Value {
    var effects = LinkEffects()
    var owner: LinkState.Owner?
    var isReleased = false
    defer {
      if isReleased { Heartbeat.remove(self) }
      for arrival in effects.arrivals { owner?(arrival) }
      for waiter in effects.wakeups { waiter.succeed(()) }
    }
    return try state.withLock { state in
      let wasHeld = state.transport != nil
      defer {
        state.flush()
        (effects, owner) = state.takeEffects()
        isReleased = wasHeld && state.transport == nil
      }
      return try change(&state)
    }
  }

  /// Suspends until `attempt` returns a value.
  ///
  /// - Throws: The reason for the link's end, or `CancellationError`, when it would have to wait.
  func wait<Value>(for attempt: (inout LinkState) throws -> Value?) async throws -> Value {
    while true {
      var news: Promise<Void>?
      let value = try update { (state: inout LinkState) -> Value? in
        if let value = try attempt(&state) { return value }
        if let ending = state.multiplexer.ending { throw ending }
        news = state.nextNews()
        return nil
      }
      if let value { return value }
      try await news?.value
    }
  }

  func send(_ frame: Frame) { update { $0.multiplexer.send(frame) } }

  /// Sends all later arrivals to `owner`, mostly on the poller's thread.
  ///
  /// - Throws: The reason for the link's end, if it has ended.
  func deliver(to owner: @escaping LinkState.Owner) throws {
    try update { state in
      if let ending = state.multiplexer.ending { throw ending }
      state.owner = owner
    }
  }

  /// The time for a frame to reach the peer and an answer to come back.
  func ping() async throws -> Duration {
    let start = ContinuousClock.now
    let number = update { $0.multiplexer.ping() }
    return try await wait { $0.multiplexer.lastPong >= number ? start.duration(to: .now) : nil }
  }

  private func handle(_ readiness: Poller.Readiness) {
    let pipe = update { state in
      if readiness.contains(.writable), state.transport?.becameWritable() == true {
        state.multiplexer.effects.hasNews = true
      }
      return state.transport?.pipe
    }
    if let pipe, readiness.contains(.readable) { receive(from: pipe) }
  }

  private func receive(from pipe: any BytePipe) {
    let buffer = Self.receiveBuffers.take()
    defer { Self.receiveBuffers.giveBack(buffer) }
    for _ in 0..<Limits.turnLength {
      do {
        // Outside the lock, which gives readers and writers their turn.
        guard let count = try pipe.receive(into: buffer) else { return }
        guard count > 0 else { return abort() }
        update { $0.receive(UnsafeRawBufferPointer(buffer).part(from: 0, upTo: count)) }
      } catch {
        return abort(because: error)
      }
    }
    update { $0.transport?.pipe.rearm() }
  }
}
