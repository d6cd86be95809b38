import NearbySystem

/// Unread bytes, packed into pooled blocks so that tiny frames cost no more than their bytes.
final class BlockQueue {
  /// Keeps one stream's whole window, so that a steady transfer never allocates.
  static let pool: BufferPool = BufferPool(
    bufferSize: Limits.blockSize, spareLimit: Limits.streamWindow / Limits.blockSize + 4)

  private var full: Queue<UnsafeMutableRawBufferPointer> = Queue()
  private var last: UnsafeMutableRawBufferPointer?
  /// Bytes already read from the first block, and bytes written to the last.
  private var readOffset: Int = 0
  private var writeOffset: Int = 0

  deinit { removeAll() }

  /// Lets `source` add up to `limit` bytes in place, and returns how many it did.
  func append(upTo limit: Int, from source: Multiplexer.Source) throws -> Int {
    let block = last ?? Self.pool.take()
    last = block
    let count = try source(block.part(from: writeOffset, upTo: limit))
    writeOffset += count
    if writeOffset == block.count {
      full.append(block)
      (last, writeOffset) = (nil, 0)
    }
    return count
  }

  /// Moves as many bytes as fit into `buffer`, and returns how many.
  func move(into buffer: UnsafeMutableRawBufferPointer) -> Int {
    var moved = 0
    while moved < buffer.count, let block = full.first ?? last {
      let end = full.isEmpty ? writeOffset : block.count
      let bytes = UnsafeRawBufferPointer(block).part(
        from: readOffset, upTo: min(end - readOffset, buffer.count - moved))
      buffer.part(from: moved).copyMemory(from: bytes)
      moved += bytes.count
      readOffset += bytes.count
      if readOffset == end { removeFirstBlock() }
    }
    return moved
  }

  func removeAll() {
    while !full.isEmpty || last != nil { removeFirstBlock() }
  }

  private func removeFirstBlock() {
    if full.isEmpty { writeOffset = 0 }
    if let block = full.popFirst() ?? last.take() { Self.pool.giveBack(block) }
    readOffset = 0
  }
}
