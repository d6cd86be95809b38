import Nearby
import NearbySystem

/// The sender's side of one member. It turns that run's blocks into steps, and writes them and the plan's orders.
///
/// The run reads the files for this member as it would for any receiver, and the member puts together exactly those
/// bytes. So answers, revisions, results and progress know nothing of the room.
final class RelaySeat: Sendable {
  private struct State {
    /// Written before any piece that waits.
    var messages: Queue<RelayMessage> = Queue()
    var directPieces: Queue<PieceName> = Queue()
    /// The pieces that the member does not yet have, since the sender may have to supply any of them.
    var pieces: [PieceName: (step: Int, packed: [UInt8])] = [:]
    /// Steps that have been queued, that have been taken to be written, and that the member has used.
    var stepCount: Int = 0
    var writtenCount: Int = 0
    var usedCount: Int = 0
    var introduced: Set<Int> = []
    var isDone: Bool = false
    var isReleased: Bool = false

    /// Nil if there is none yet, and `.some(nil)` at the end.
    mutating func takeMessage() -> RelayMessage?? {
      if let message = messages.popFirst() {
        if case .step = message { writtenCount += 1 }
        return message
      }
      if let name = directPieces.first, let packed = pieces[name]?.packed {
        _ = directPieces.popFirst()
        return RelayMessage.piece(name, packed)
      }
      if directPieces.popFirst() != nil { return takeMessage() }
      return isReleased ? .some(nil) : nil
    }
  }

  let number: Int

  private let contact: RelayContact
  private let host: RelayHost
  private let reporter: Reporter
  private let state: Monitor<State> = Monitor(State())

  init(_ number: Int, for contact: RelayContact, in host: RelayHost, reporter: Reporter) {
    (self.number, self.contact, self.host, self.reporter) = (number, contact, host, reporter)
  }

  /// Takes the place of a `BlockWriter`'s loop. Returns when the member is released, or the stream has ended.
  func carry(
    _ first: BlockWriter.Block, then blocks: Mailbox<PoolJob<BlockWriter.Block>>,
    returningTo spares: Mailbox<BlockWriter.Block>, on stream: ByteStream
  ) async throws {
    host.join(self)
    defer { host.leave(self) }
    try await withThrowingTaskGroup(of: Bool.self) { group in
      group.addTask {
        try await self.cut(first, then: blocks, returningTo: spares)
        return false
      }
      group.addTask {
        try await self.write(to: stream)
        return true
      }
      group.addTask {
        while true {
          try await Task.sleep(for: RelayLimits.tick)
          self.host.update()
        }
      }
      defer { group.cancelAll() }
      while try await group.next() == false {}
    }
  }

  // MARK: What the member says

  func take(_ message: RelayMessage) throws {
    switch message {
    case .have(let name):
      host.update { plan in
        state.update { $0.pieces[name] = nil }
        plan.meet(number) { $0.name == name }
      }
    case .missed(let source):
      host.update { $0.miss(number, from: source) }
    case .used(let count):
      let hadAll = try state.update { state in
        guard count <= state.writtenCount else { throw Violation("it used steps that it had not been given") }
        state.usedCount = max(state.usedCount, count)
        let used = state.pieces.filter { $0.value.step < count }
        for name in used.keys { state.pieces[name] = nil }
        return used.isEmpty
      }
      if !hadAll { host.update { $0.meet(number) { $0.step < count } } }
    default: throw message.outOfPlace
    }
  }

  /// The member has given its last result. What it says after that is not read.
  func noteDone() {
    host.update { plan in
      state.update { $0.isDone = true }
      plan.meet(number) { _ in true }
      plan.complete(number)
    }
  }

  // MARK: The plan's orders

  func send(_ name: PieceName) { state.update { $0.directPieces.append(name) } }

  func fetch(_ name: PieceName, from source: RelaySeat?) {
    if let source, state.update({ $0.introduced.insert(source.number).inserted }) {
      source.state.update { $0.messages.append(.admit(contact.id)) }
      state.update { $0.messages.append(.member(number: source.number, source.contact)) }
    }
    state.update { $0.messages.append(.fetch(name, from: source?.number)) }
  }

  func release() { state.update { $0.isReleased = true } }

  // MARK: Steps

  private func cut(
    _ first: BlockWriter.Block, then blocks: Mailbox<PoolJob<BlockWriter.Block>>,
    returningTo spares: Mailbox<BlockWriter.Block>
  ) async throws {
    var cutter = PieceCutter(starts: host.starts)
    var next: BlockWriter.Block? = first
    while let block = next {
      let (cuts, wasFull) = (try cutter.add(block.bytes), block.count > FileLimits.blockBytes / 32 * 31)
      spares.offer(BlockWriter.Block(buffer: block.buffer))
      try await give(cuts)
      // Unless more follows soon, the run may be waiting for an answer to what is held back.
      var job = blocks.poll()
      if job == nil, wasFull { job = try await withTimeout(RelayLimits.cutWait, blocks.next) ?? nil }
      if job == nil {
        try await give(cutter.flush())
        job = try await blocks.next()
      }
      next = try job?.value
    }
    host.update { $0.complete(number) }
  }

  private func give(_ cuts: [PieceCutter.Cut]) async throws {
    for cut in cuts {
      let (script, piece) = try host.packer.withLock {
        (try $0.pack(cut.script), try $0.piece(of: cut.piece))
      }
      try await state.waitUntil { $0.stepCount - $0.usedCount < host.window || $0.isDone }
      host.update { plan in
        guard !state.read(\.isDone) else { return }
        let isNamed = piece.packed.count >= RelayLimits.smallestPiece && plan[number].kept[piece.name] == nil
        state.update { state in
          if isNamed { state.pieces[piece.name] = (state.stepCount, piece.packed) }
          state.stepCount += 1
          state.messages.append(
            .step(
              RelayMessage.Step(
                script: script, filling: isNamed ? .named(piece.name) : .enclosed(piece.packed))))
        }
        plan.step(number, naming: isNamed ? (piece.name, cut.cell) : nil)
      }
    }
  }

  private func write(to stream: ByteStream) async throws {
    while let message = try await state.wait(for: { $0.takeMessage() }) {
      let bytes = message.framed
      // Reading the stream gives the reason.
      do { try await stream.write(bytes) } catch is NearbyError { return }
      reporter.countWireBytes(bytes.count)
    }
  }
}
