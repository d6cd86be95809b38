/// A reader's buffers, of which it can lend the current one to other threads instead of copying from it.
///
/// It never holds more than `limit`, however long they are borrowed.
package struct BufferRing {
  package private(set) var current: Buffer
  private let limit: Int
  /// Those that have been lent. One that only the ring holds is free again.
  private var others: [Buffer] = []
  /// Takes the place of the current one, once that is lent.
  private var next: Buffer?

  package init(bufferSize: Int, limit: Int) { (current, self.limit) = (Buffer(capacity: bufferSize), limit) }

  /// Keeps `bytes`, which lie in the current buffer, as they are. They are copied when all others are borrowed.
  package mutating func keep(_ bytes: UnsafeRawBufferPointer) -> KeptBytes {
    if next == nil, let free = others.indices.first(where: { isKnownUniquelyReferenced(&others[$0]) }) {
      next = others.remove(at: free)
    } else if next == nil, others.count + 1 < limit {
      next = Buffer(capacity: current.capacity)
    }
    return next == nil ? KeptBytes(copying: bytes) : KeptBytes(bytes, in: current)
  }

  /// Makes the current buffer one that may be written to. Its contents are lost, but stay readable until the next call.
  package mutating func renew() {
    if let free = next.take() { others.append(exchange(&current, with: free)) }
  }
}

/// Bytes that nobody changes or frees for as long as this is held.
package struct KeptBytes: @unchecked Sendable {
  private let bytes: UnsafeRawBufferPointer
  private let owner: Buffer?

  /// None.
  package init() { (bytes, owner) = (UnsafeRawBufferPointer(start: nil, count: 0), nil) }

  package init(copying bytes: UnsafeRawBufferPointer) { self = KeptBytes().appending(bytes) }

  fileprivate init(_ bytes: UnsafeRawBufferPointer, in owner: Buffer) {
    (self.bytes, self.owner) = (bytes, owner)
  }

  package var count: Int { bytes.count }

  /// A copy of these bytes and `more`.
  package func appending(_ more: UnsafeRawBufferPointer) -> KeptBytes {
    let whole = Buffer(capacity: count + more.count)
    withBytes(whole.bytes.copyMemory)
    whole.bytes.part(from: count).copyMemory(from: more)
    return KeptBytes(UnsafeRawBufferPointer(whole.bytes), in: whole)
  }

  package func withBytes(_ body: (UnsafeRawBufferPointer) throws -> Void) rethrows {
    defer { withExtendedLifetime(owner) {} }
    try body(bytes)
  }
}
