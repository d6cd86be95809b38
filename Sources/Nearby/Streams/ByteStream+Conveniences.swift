public import FoundationEssentials

extension ByteStream {
  /// Sends all of `data`, as the form that takes a buffer does.
  public func write(_ data: some DataProtocol) async throws { try await write([UInt8](data)) }

  /// Waits for exactly `count` bytes. Memory is taken as they arrive, so a peer's claim alone costs none.
  ///
  /// A task that is cancelled while it waits loses the part that it has read.
  ///
  /// - Returns: The bytes, or nil when the peer finished before the first of them.
  /// - Throws: ``NearbyError`` with the code `protocolViolation` when the peer finished among them, and what
  ///   ``read(into:)`` throws.
  public func read(exactly count: Int) async throws -> [UInt8]? {
    var bytes: [UInt8] = []
    while bytes.count != count {
      guard let more = try await read(upTo: count - bytes.count) else {
        if bytes.isEmpty { return nil }
        throw NearbyError(
          .protocolViolation, "\(peer.name) ended the stream after \(bytes.count) of \(count) bytes")
      }
      bytes += more
    }
    return bytes
  }
}

extension ByteStream: AsyncSequence {
  /// Yields the bytes in the pieces in which they arrive.
  public struct AsyncIterator: AsyncIteratorProtocol {
    fileprivate let stream: ByteStream

    /// The result of ``ByteStream/read(upTo:)``.
    public mutating func next() async throws -> [UInt8]? { try await stream.read() }
  }

  /// Reads on from where the stream is.
  public func makeAsyncIterator() -> AsyncIterator { AsyncIterator(stream: self) }
}
