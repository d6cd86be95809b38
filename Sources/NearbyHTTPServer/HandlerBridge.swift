import Nearby
import NearbySystem

/// Where a connection's thread and its handler's task meet.
///
/// Bodies pass through a piece at a time: one side lends its buffer and waits while the other copies from
/// it. So nothing queues, and a slow disk or client slows the other side down.
final class HandlerBridge: Sendable {
  private struct State {
    var wantsBody: Bool = false
    var incoming: UnsafeRawBufferPointer = .nothing
    var hasBodyEnded: Bool = false
    var response: HTTPResponse?
    var wantsOutput: Bool = false
    var outgoing: UnsafeRawBufferPointer = .nothing
    /// Set when the handler's task has ended: whether it wrote the whole response.
    var isOutputWhole: Bool?
    var isClosed: Bool = false
  }

  private let state: Monitor<State> = Monitor(State())
  private let waiter: HangUpWaiter
  private let hangUp: Promise<Void> = Promise()

  private var lost: NearbyError { NearbyError(.linkLost, "the connection was lost") }

  init(waiter: HangUpWaiter) { self.waiter = waiter }

  // MARK: The handler's side

  func run(_ handler: @escaping HTTPHandler, on request: HTTPRequest) async {
    let isWhole = await withTaskGroup(of: Bool.self) { group in
      group.addTask {
        (try? await withOwnThread(named: "nearby-http") {
          try await self.answer(with: await handler(request))
        }) != nil
      }
      group.addTask { (try? await self.hangUp.value) == nil }
      let first = await group.next()
      group.cancelAll()
      return await group.next() == true && first == true
    }
    change { $0.isOutputWhole = isWhole }
  }

  func read(into buffer: UnsafeMutableRawBufferPointer) async throws -> Int {
    if !state.read(\.wantsBody) { change { $0.wantsBody = true } }
    defer { waiter.wake() }
    return try await state.wait { (state: inout State) -> Int? in
      if !state.incoming.isEmpty { return state.incoming.moveStart(to: buffer) }
      if state.hasBodyEnded { return 0 }
      if state.isClosed { throw lost }
      return nil
    }
  }

  private func answer(with response: HTTPResponse) async throws {
    change { $0.response = response }
    guard case .stream(_, let produce) = response.body else { return }
    // The answer to HEAD is complete without any output.
    try await state.waitUntil { $0.wantsOutput || $0.isClosed }
    if state.read(\.wantsOutput) { try await produce(write) }
  }

  @Sendable private func write(_ bytes: UnsafeRawBufferPointer) async throws {
    try Task.checkCancellation()
    change { $0.outgoing = bytes }
    defer { state.update { $0.outgoing = .nothing } }
    try await state.wait { (state: inout State) -> Void? in
      if state.outgoing.isEmpty { return () }
      if state.isClosed { throw lost }
      return nil
    }
  }

  private func change(_ body: (inout State) -> Void) {
    state.update(body)
    waiter.wake()
  }

  // MARK: The connection's side. Each call gives nil when the client has hung up or the handler has failed.

  /// Whether the handler asks for the body, rather than answering without it.
  func blockUntilHandlerActs() -> Bool? {
    guard block(until: { $0.wantsBody || $0.response != nil }) else { return nil }
    return state.read(\.wantsBody)
  }

  /// How much of `piece` the handler did not want.
  func blockUntilRead(_ piece: UnsafeRawBufferPointer) -> Int? {
    state.update { $0.incoming = piece }
    let isDone = block { $0.incoming.isEmpty || $0.response != nil }
    let unread = state.update { exchange(&$0.incoming, with: .nothing).count }
    return isDone ? unread : nil
  }

  func blockUntilAnswered() -> HTTPResponse? {
    state.update { $0.hasBodyEnded = true }
    return block(until: { $0.response != nil }) ? state.read(\.response) : nil
  }

  /// The count of bytes put in `buffer`, or 0 at the end of the response.
  func blockUntilWritten(into buffer: UnsafeMutableRawBufferPointer) -> Int? {
    if !state.read(\.wantsOutput) { state.update { $0.wantsOutput = true } }
    guard block(until: { !$0.outgoing.isEmpty || $0.isOutputWhole == true }) else { return nil }
    return state.update { state in
      // A write that was cancelled has taken its bytes back.
      if state.outgoing.isEmpty { return state.isOutputWhole == true ? 0 : nil }
      return state.outgoing.moveStart(to: buffer)
    }
  }

  func close(isComplete: Bool) {
    state.update { $0.isClosed = true }
    if !isComplete { hangUp.succeed(()) }
  }

  private func block(until condition: (State) -> Bool) -> Bool {
    while true {
      let (holds, hasEnded) = state.read { (condition($0), $0.isOutputWhole != nil) }
      if holds { return true }
      guard !hasEnded, waiter.wait() else { return false }
    }
  }
}

extension UnsafeRawBufferPointer {
  fileprivate static var nothing: UnsafeRawBufferPointer { UnsafeRawBufferPointer(start: nil, count: 0) }

  /// Copies as much as fits, drops it from this buffer, and returns the count.
  fileprivate mutating func moveStart(to target: UnsafeMutableRawBufferPointer) -> Int {
    let moved = Swift.min(count, target.count)
    target.copyMemory(from: UnsafeRawBufferPointer(rebasing: self[..<moved]))
    self = UnsafeRawBufferPointer(rebasing: self[moved...])
    return moved
  }
}
