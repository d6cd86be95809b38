import Nearby

extension MessageReader {
  /// Waits for more bytes, and returns how many came. Every stream closes with a message that says so,
  /// so a plain end is a broken transfer.
  @discardableResult
  mutating func refill(from stream: ByteStream) async throws -> Int {
    try Task.checkCancellation()
    let count = try await stream.read(into: space())
    guard count > 0 else { throw Violation("it closed the stream in the middle of the transfer") }
    received(count)
    return count
  }

  /// Waits for the next message.
  mutating func next(from stream: ByteStream, reporter: Reporter?) async throws -> Incoming {
    while true {
      if let message = try next() { return message }
      let count = try await refill(from: stream)
      reporter?.countWireBytes(count)
    }
  }
}
