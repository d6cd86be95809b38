package import Nearby
package import NearbySystem

/// A recipient's end of a room, for one run. It gathers each step's piece, from the sender or another member, and gives
/// the run the bytes that the sender would have written.
package final class RelayMember: @unchecked Sendable {
  /// Reaches a member within a time, and runs the body on a stream to it.
  package typealias Dialler =
    @Sendable (DeviceID, SocketAddress, Duration, @escaping @Sendable (ByteStream) async throws -> Void)
    async throws ->
    Void

  struct State {
    var store: PieceStore = PieceStore()
    /// The members from which a task is fetching.
    var sources: Set<Int> = []
    /// By link, the members that fetch from this one, and what each waits for.
    var guests: [ObjectIdentifier: (id: DeviceID, wanted: [PieceName])] = [:]
    /// How the sender's stream has ended. Nothing is fetched or served after that.
    var end: Result<Void, any Error>?

    /// The first piece that a guest waits for, of those that are here.
    func piece(for link: ObjectIdentifier) -> PieceName? { guests[link]?.wanted.first { store[$0] != nil } }
  }

  let state: SelectiveMonitor<State> = SelectiveMonitor(State())
  let dial: Dialler

  private let fetches: TaskScope = TaskScope()
  /// Bytes that have come since the run's reader was last told.
  private let uncounted: Locked<Int> = Locked(0)
  /// Only the run's reader touches these two.
  private var splicer: Splicer = Splicer()
  private var unread: UnsafeRawBufferPointer = UnsafeRawBufferPointer(start: nil, count: 0)

  package init(dial: @escaping Dialler) { self.dial = dial }

  /// Takes part while `body` runs the transfer, and after its success until the sender ends the stream.
  func run(on channel: ReplyChannel, while body: () async throws -> Void) async throws {
    try await running {
      try await withThrowingTaskGroup(of: Void.self) { group in
        group.addTask {
          // Not on the run's thread, where a slow disk would hold up the members behind.
          let end = await Result(awaiting: {
            try await withOwnThread(named: "nearby-relay") {
              try await cancelling(
                { try await self.listen(to: channel.stream) }, when: { try await self.report(on: channel) })
            }
          })
          self.state.update { $0.end = end }
        }
        defer { group.cancelAll() }
        try await body()
        _ = try? await withTimeout(RelayLimits.farewell) { try await self.state.waitUntil { $0.end != nil } }
      }
    } thenAlways: {
      await fetches.close()
    }
  }

  func countWireBytes(_ count: Int) { uncounted.withLock { $0 += count } }

  private func listen(to stream: ByteStream) async throws {
    try await stream.forEachRelayMessage(counting: countWireBytes) { message in
      // TLS has vouched for the link, so this means a faulty machine.
      if case .piece(let name, let packed) = message, try PieceName(of: packed) != name {
        throw NearbyError(.corruptData, "a piece was damaged on its way and was not stored; send it again")
      }
      try state.update { try $0.store.take(message) }
      guard case .fetch(_, let source?) = message else { return }
      let isNew = state.update { state in
        guard state.sources.count < RelayLimits.links || state.sources.contains(source) else {
          state.store.miss(source)
          return false
        }
        return state.sources.insert(source).inserted
      }
      if isNew { fetches.run { await self.fetch(from: source) } }
    }
  }

  private func report(on channel: ReplyChannel) async throws {
    while true {
      try await state.waitUntil { !$0.store.reports.isEmpty }
      let reports = state.update { exchange(&$0.store.reports, with: []) }
      try await channel.send(reports.flatMap(\.framed))
    }
  }
}

extension RelayMember: ByteSource {
  func take(into buffer: UnsafeMutableRawBufferPointer) async throws -> (count: Int, wireBytes: Int) {
    while unread.isEmpty {
      try await state.waitUntil { $0.store.nextPiece != nil || $0.end != nil }
      guard let step = state.update({ $0.store.useStep() }) else {
        try state.read(\.end)?.get()
        return (0, 0)
      }
      unread = try splicer.splice(step.script, with: step.piece)
    }
    let part = unread.part(from: 0, upTo: buffer.count)
    buffer.copyMemory(from: part)
    unread = unread.part(from: part.count)
    return (part.count, uncounted.withLock { exchange(&$0, with: 0) })
  }
}

extension ByteStream {
  /// Returns at the end of the stream.
  func forEachRelayMessage(counting note: (Int) -> Void = { _ in }, _ body: (RelayMessage) throws -> Void)
    async throws
  {
    var reader = MessageReader<RelayMessage>()
    while case let count = try await read(into: reader.space()), count > 0 {
      try Task.checkCancellation()
      reader.received(count)
      note(count)
      while let message = try reader.next() { try body(message) }
    }
  }
}
