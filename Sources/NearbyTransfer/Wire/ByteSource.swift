import Nearby

/// Where the bytes of a peer's messages come from: its stream, or the steps of a room.
protocol ByteSource: Sendable {
  /// Waits for bytes. Returns how many were put in `buffer`, 0 at the end, and what they took on the wire.
  func take(into buffer: UnsafeMutableRawBufferPointer) async throws -> (count: Int, wireBytes: Int)
}

extension ByteStream: ByteSource {
  func take(into buffer: UnsafeMutableRawBufferPointer) async throws -> (count: Int, wireBytes: Int) {
    let count = try await read(into: buffer)
    return (count, count)
  }
}
