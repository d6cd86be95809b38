/// Lends uninitialised buffers of one size, so that a hot path neither allocates nor zeroes memory.
package final class BufferPool: Sendable {
  package let bufferSize: Int
  private let spareLimit: Int
  private let spares: Locked<[UnsafeMutableRawBufferPointer]> = Locked([])

  /// Buffers given back while `spareLimit` lie unused are freed.
  package init(bufferSize: Int, spareLimit: Int) {
    self.bufferSize = bufferSize
    self.spareLimit = spareLimit
  }

  deinit {
    for buffer in spares.withLock({ $0 }) { buffer.deallocate() }
  }

  /// The buffer most recently given back, which is the likeliest to be in the processor's cache.
  package func take() -> UnsafeMutableRawBufferPointer {
    spares.withLock { $0.popLast() } ?? .allocate(byteCount: bufferSize, alignment: 64)
  }

  /// Takes ownership of `buffer`. One of another size is freed.
  package func giveBack(_ buffer: UnsafeMutableRawBufferPointer) {
    let isKept = spares.withLock { spares in
      guard buffer.count == bufferSize, spares.count < spareLimit else { return false }
      spares.append(buffer)
      return true
    }
    if !isKept { buffer.deallocate() }
  }
}

extension UnsafeRawBufferPointer {
  /// Up to `count` bytes from `offset` on, indexed from zero.
  @inlinable
  package func part(from offset: Int, upTo count: Int = .max) -> UnsafeRawBufferPointer {
    UnsafeRawBufferPointer(rebasing: self[offset..<offset + Swift.min(count, self.count - offset)])
  }
}

extension UnsafeMutableRawBufferPointer {
  /// Up to `count` bytes from `offset` on, indexed from zero.
  @inlinable
  package func part(from offset: Int, upTo count: Int = .max) -> UnsafeMutableRawBufferPointer {
    UnsafeMutableRawBufferPointer(rebasing: self[offset..<offset + Swift.min(count, self.count - offset)])
  }
}
