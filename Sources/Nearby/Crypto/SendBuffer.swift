import NearbySystem

/// The bytes that a link has written and may still have to send, or send again. Offsets count from its first.
///
/// They stay where they were written until they are released, so keeping them costs no copy. An empty
/// buffer holds no memory.
final class SendBuffer {
  private struct Block {
    let storage: UnsafeMutableRawBufferPointer
    let start: Int64
    var count: Int = 0

    var end: Int64 { start + Int64(count) }
  }

  /// The margin is for the records' own headers and seals. The spares hold one stream's window.
  private static let pool: BufferPool = BufferPool(
    bufferSize: Limits.batchSize + Limits.blockSize, spareLimit: Limits.streamWindow / Limits.batchSize + 4)

  /// The offsets of the first byte that is kept, and of the next to be written.
  private(set) var start: Int64 = 0
  private(set) var end: Int64 = 0
  private var blocks: [Block] = []

  deinit { release(upTo: end) }

  /// The bytes from `offset` on that lie in one piece, valid until the next change. Nil at the end.
  func bytes(from offset: Int64) -> UnsafeRawBufferPointer? {
    guard offset < end, let block = blocks.last(where: { $0.start <= offset }) else { return nil }
    return UnsafeRawBufferPointer(block.storage).part(
      from: Int(offset - block.start), upTo: Int(block.end - offset))
  }

  /// Has the next `size` bytes, at most a batch, lie in one piece, so that one call can send them.
  func reserve(_ size: Int) {
    if let last = blocks.last, last.count + size <= last.storage.count { return }
    blocks.append(Block(storage: Self.pool.take(), start: end))
  }

  /// Takes at most a batch.
  func append(_ more: UnsafeRawBufferPointer) {
    guard !more.isEmpty else { return }
    reserve(more.count)
    let last = blocks.count - 1
    blocks[last].storage.part(from: blocks[last].count).copyMemory(from: more)
    blocks[last].count += more.count
    end += Int64(more.count)
  }

  /// Forgets the bytes before `offset`, which is at most `end`.
  func release(upTo offset: Int64) {
    start = max(start, offset)
    while let first = blocks.first, first.end <= start { Self.pool.giveBack(blocks.removeFirst().storage) }
  }
}
