/// Uninitialised memory for the hot path, to be reused. Pages that are never touched cost nothing.
package final class Buffer {
  package let bytes: UnsafeMutableRawBufferPointer

  package init(capacity: Int) { bytes = .allocate(byteCount: capacity, alignment: 64) }

  deinit { bytes.deallocate() }

  package var capacity: Int { bytes.count }

  package subscript(range: Range<Int>) -> UnsafeMutableRawBufferPointer {
    UnsafeMutableRawBufferPointer(rebasing: bytes[range])
  }
}
