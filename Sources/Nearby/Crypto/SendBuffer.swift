import NearbySystem

/// Bytes that wait for the socket, in one piece. An empty one holds no memory.
final class SendBuffer {
  /// The margin is for the records' own headers and seals.
  private static let pool: BufferPool = BufferPool(
    bufferSize: Limits.backlogForWriters + Limits.blockSize, spareLimit: 4)

  private var storage: UnsafeMutableRawBufferPointer?
  private var start: Int = 0
  private(set) var count: Int = 0

  deinit { removeFirst(count) }

  /// The bytes, valid until the next change, or nil when there are none.
  var bytes: UnsafeRawBufferPointer? {
    storage.map { UnsafeRawBufferPointer($0).part(from: start, upTo: count) }
  }

  func append(_ more: UnsafeRawBufferPointer) {
    guard !more.isEmpty else { return }
    room(for: more.count).copyMemory(from: more)
    count += more.count
  }

  func removeFirst(_ sent: Int) {
    start += sent
    count -= sent
    guard count == 0, let emptied = storage.take() else { return }
    start = 0
    Self.pool.giveBack(emptied)
  }

  private func room(for size: Int) -> UnsafeMutableRawBufferPointer {
    let current = storage ?? Self.pool.take()
    storage = current
    if start + count + size <= current.count { return current.part(from: start + count) }
    let fits = count + size <= current.count
    let next = fits ? current : .allocate(byteCount: 2 * (count + size), alignment: 64)
    next.copyMemory(from: UnsafeRawBufferPointer(current).part(from: start, upTo: count))
    if !fits { Self.pool.giveBack(current) }
    (storage, start) = (next, 0)
    return next.part(from: count)
  }
}
