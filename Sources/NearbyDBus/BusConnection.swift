package import NearbySystem

/// A connection to a D-Bus bus, which closes with the last reference.
///
/// The poller's thread drives it, so it never blocks, and costs nothing while it is idle.
package final class BusConnection: Sendable {
  package enum Bus: Sendable { case session, system }

  private struct State {
    /// Nil once the connection is lost. sd-bus has no lock of its own.
    var handle: BusLibrary.Bus?
    var watch: Poller.Watch?
    var replies: [UInt64: Promise<BusMessage>] = [:]
    var listeners: [Mailbox<BusMessage>] = []
    /// What sd-bus has pointers to.
    var kept: [AnyObject] = []
  }

  /// Unread signals for one listener. More are dropped, so that a slow one holds up nothing.
  private static let signalBacklog: Int = 256
  /// The message type of a signal, on the wire.
  private static let signalKind: UInt8 = 4

  let library: BusLibrary
  private let state: Locked<State> = Locked(State())

  /// Connects without waiting for the bus to answer.
  ///
  /// - Throws: `DynamicLibrary.Failure` without libsystemd, or `SystemError` without that bus.
  package init(to bus: Bus) async throws {
    library = try await withOwnThread(named: "nearby-dbus") { try BusLibrary.shared.get() }
    try state.withLock { state in
      try library.checked((bus == .session ? library.openUser : library.openSystem)(&state.handle))
      let socket = try Descriptor(duplicating: library.checked(state.handle.map(library.descriptor) ?? -1))
      state.watch = try Poller.watch(socket, for: [.readable, .writable]) { [weak self] _ in self?.advance() }
    }
  }

  deinit { close(because: CancellationError()) }

  package var isOpen: Bool { state.withLock { $0.handle != nil } }

  /// Calls a method, and waits for its reply for as long as the task runs.
  ///
  /// - Throws: `BusError`, `SystemError` or `CancellationError`. A cancelled call is still sent.
  @discardableResult
  package func call(_ method: String, of interface: BusInterface, _ arguments: BusValue...) async throws
    -> BusMessage
  {
    try await call(method, of: interface, arguments: arguments)
  }

  package func call(_ method: String, of interface: BusInterface, arguments: [BusValue]) async throws
    -> BusMessage
  {
    let reply = Promise<BusMessage>()
    let cookie = try state.withLock { state in
      var (message, cookie): (BusLibrary.Message?, UInt64) = (nil, 0)
      guard let bus = state.handle else { throw SystemError("sd-bus", .brokenPipe) }
      try library.checked(
        library.newCall(bus, &message, interface.service, interface.path, interface.name, method))
      guard let message else { throw SystemError("sd-bus", .invalidArgument) }
      defer { _ = library.release(message) }
      for argument in arguments { try library.write(argument, to: message) }
      try library.checked(library.send(bus, message, &cookie))
      state.replies[cookie] = reply
      return cookie
    }
    defer { state.withLock { $0.replies[cookie] = nil } }
    advance()
    return try await reply.value
  }

  package func property(_ name: String, of interface: BusInterface) async throws -> BusValue? {
    let properties = BusInterface(BusInterface.properties, at: interface.path, of: interface.service)
    let reply = try await call("Get", of: properties, .string(interface.name), .string(name))
    if case .variant(let value) = reply.values.first { return value }
    return nil
  }

  /// Has the bus send the signals that fit a match rule, from now on.
  package func subscribe(to rule: String) async throws {
    try await call("AddMatch", of: .daemon, .string(rule))
  }

  /// Runs `body` with every signal that arrives meanwhile. The mailbox throws when the connection is lost.
  package func withSignals<Value>(_ body: (Mailbox<BusMessage>) async throws -> Value) async rethrows -> Value
  {
    let signals = Mailbox<BusMessage>(capacity: Self.signalBacklog)
    state.withLock { state in
      if state.handle == nil { signals.finish(throwing: SystemError("sd-bus", .brokenPipe)) }
      state.listeners.append(signals)
    }
    defer { state.withLock { $0.listeners.removeAll { $0 === signals } } }
    return try await body(signals)
  }

  /// Lends the handle, and keeps `object` for as long as that lives.
  func withBus(keeping object: AnyObject, _ body: (BusLibrary.Bus) throws -> Void) throws {
    try state.withLock { state in
      guard let bus = state.handle else { throw SystemError("sd-bus", .brokenPipe) }
      try body(bus)
      state.kept.append(object)
    }
  }

  /// Lets sd-bus read and write until it would block.
  private func advance() {
    do {
      while try state.withLock({ try step(&$0) }) {}
    } catch {
      close(because: error)
    }
  }

  /// Messages are handed over under the lock, which keeps them in order. That only schedules their readers.
  private func step(_ state: inout State) throws -> Bool {
    var (message, kind, cookie): (BusLibrary.Message?, UInt8, UInt64) = (nil, 0, 0)
    guard let bus = state.handle, try library.checked(library.process(bus, &message)) > 0 else {
      return false
    }
    guard let message else { return true }
    defer { _ = library.release(message) }
    if library.replyCookie(message, &cookie) >= 0 {
      state.replies[cookie]?.complete(with: Result { try library.decode(message) })
    } else if library.kind(message, &kind) >= 0, kind == Self.signalKind,
      let signal = try? library.decode(message)
    {
      for listener in state.listeners { listener.offer(signal) }
    }
    return true
  }

  private func close(because error: any Error) {
    let last = state.withLock { exchange(&$0, with: State()) }
    last.watch?.cancel()
    if let bus = last.handle { _ = library.closeAndRelease(bus) }
    for reply in last.replies.values { reply.fail(error) }
    for listener in last.listeners { listener.finish(throwing: error) }
  }
}
