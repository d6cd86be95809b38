import NearbySystem
import Synchronization

/// Tells a process's links apart.
typealias LinkID = Int

/// Frames under mutual TLS, over one `BytePipe` at a time.
///
/// It has no task of its own. Writers encrypt and send on their own threads, the poller's thread receives
/// and decrypts, and one lock keeps them apart. It lives until it is closed, lost or aborted.
final class Link: Sendable {
  private static let lastID: Atomic<LinkID> = Atomic(0)
  private static let receiveBuffers: BufferPool = BufferPool(bufferSize: Limits.batchSize, spareLimit: 1)

  let id: LinkID = Link.lastID.wrappingAdd(1, ordering: .relaxed).newValue
  let role: LinkRole
  /// The other end of its first pipe.
  let address: PeerAddress
  let localIP: SocketAddress?
  private let state: Locked<LinkState>

  /// Takes over a pipe that is connected or connecting, and starts the handshake.
  init(over pipe: any BytePipe, role: LinkRole, context: TLSContext) throws {
    self.role = role
    address = pipe.remoteAddress
    let transport = try EncryptedPipe(pipe, context: context, role: role)
    localIP = transport.route.localIP
    state = Locked(
      LinkState(multiplexer: Multiplexer(role: role, peerName: "\(address)"), transport: transport))
    do {
      try update { _ in
        if role == .dialer { _ = try transport.tls.shakeHands() }
        transport.flush()
        try Heartbeat.add(self)
        try watch(transport)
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

  /// Has the transport's present pipe read and written from now on. Call it under the lock.
  func watch(_ transport: EncryptedPipe) throws {
    try transport.pipe.start { [number = transport.pipeNumber] in self.handle($0, ofPipe: number) }
  }

  private func handle(_ readiness: Poller.Readiness, ofPipe number: Int) {
    let pipe = update(onPipe: number) { state in
      if readiness.contains(.writable), state.transport?.becameWritable() == true {
        state.multiplexer.effects.hasNews = true
      }
    }
    if let pipe, readiness.contains(.readable) { receive(from: pipe, number: number) }
  }

  private func receive(from pipe: any BytePipe, number: Int) {
    let buffer = Self.receiveBuffers.take()
    defer { Self.receiveBuffers.giveBack(buffer) }
    do {
      for _ in 0..<Limits.turnLength {
        // Outside the lock, which gives readers and writers their turn.
        guard let count = try pipe.receive(into: buffer) else { return }
        update(onPipe: number) { state in
          guard count > 0 else { return state.pipeEnded(because: nil) }
          state.receive(UnsafeRawBufferPointer(buffer).part(from: 0, upTo: count))
        }
        // What has just come may have given the pipe to another link.
        guard count > 0, state.withLock({ $0.transport?.pipeNumber == number }) else { return }
      }
      update(onPipe: number) { $0.transport?.pipe.rearm() }
    } catch {
      update(onPipe: number) { $0.pipeEnded(because: error) }
    }
  }

  /// Makes the change and returns the pipe, unless the link has left that pipe.
  @discardableResult
  private func update(onPipe number: Int, _ change: (inout LinkState) -> Void) -> (any BytePipe)? {
    update { state in
      guard state.transport?.pipeNumber == number else { return nil }
      change(&state)
      return state.transport?.pipe
    }
  }
}
