import Nearby
import NearbySystem

/// Paces and writes blocks on a thread of its own, so that one is encrypted while the next is read and
/// compressed. Buffers go round between the two threads, and only one holds each at a time.
final class BlockWriter: Sendable {
  /// The stream refused a write. Reading it gives the reason.
  struct StreamEnded: Error {}

  struct Block: @unchecked Sendable {
    let buffer: Buffer
    var count: Int = 0
    /// Of one that has been written: the receiver was then the limit, and not the link.
    var foundReaderBehind: Bool = false

    var bytes: UnsafeRawBufferPointer { UnsafeRawBufferPointer(buffer[0..<count]) }
  }

  private let stream: ByteStream
  private let rateLimit: UInt64?
  private let reporter: Reporter
  /// The number of buffers bounds both.
  private let filled: Mailbox<PoolJob<Block>> = Mailbox(capacity: .max)
  private let spares: Mailbox<Block> = Mailbox(capacity: .max)
  private let seat: Locked<RelaySeat?> = Locked(nil)

  init(stream: ByteStream, rateLimit: UInt64?, reporter: Reporter) {
    self.stream = stream
    self.rateLimit = rateLimit
    self.reporter = reporter
    addSpares(TransferLimits.spareBlocks)
  }

  /// Lets so many more blocks be on their way.
  func addSpares(_ count: Int) {
    for _ in 0..<count { spares.offer(Block(buffer: MessageBlock.makeBuffer())) }
  }

  /// What a block should be filled to.
  var blockBytes: Int { rateLimit.map(Pacer.init)?.blockBytes ?? FileLimits.blockBytes }

  /// Waits until a buffer has been written. Each must be paid for with a `write`.
  func takeSpare() async throws -> Block {
    guard let spare = try await spares.next() else { throw StreamEnded() }
    return spare
  }

  /// Takes over a block, which may still be in the making.
  func write(_ block: PoolJob<Block>) { filled.offer(block) }

  /// Has a room's seat carry all later blocks, which must not be compressed.
  func handOver(to seat: RelaySeat) { self.seat.withLock { $0 = seat } }

  /// Has `run` return after the last block.
  func finish() { filled.finish() }

  func run() async throws {
    defer { spares.finish() }
    var pacer = rateLimit.map(Pacer.init)
    while let block = try await filled.next()?.value {
      if let seat = seat.withLock({ $0 }) {
        return try await seat.carry(block, then: filled, returningTo: spares, on: stream)
      }
      // One message can be far larger than a paced block, and the receiver should see it move.
      let step = pacer.map { 2 * $0.blockBytes } ?? .max
      do {
        for start in stride(from: 0, to: block.count, by: step) {
          let bytes = block.bytes.part(from: start, upTo: step)
          if let due = pacer?.schedule(bytes.count, at: .now) { try await Task.sleep(until: due) }
          try await stream.write(bytes)
        }
      } catch is NearbyError {
        return
      }
      reporter.countWireBytes(block.count)
      spares.offer(Block(buffer: block.buffer, foundReaderBehind: stream.isReaderBehind))
    }
  }
}
