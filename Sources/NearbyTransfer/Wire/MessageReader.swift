import Nearby
import NearbySystem

/// Splits a stream's bytes into messages, inflating compressed blocks on the way. It does no I/O.
struct MessageReader<Incoming: TransferMessage> {
  private var buffers: BufferRing = BufferRing(
    bufferSize: 2 * TransferLimits.messageBytes, limit: TransferLimits.keptBlocks)
  private var unread: Range<Int> = 0..<0
  private var inflater: BlockInflater = BlockInflater()
  /// The messages of a compressed block that are still to be returned.
  private var inflated: ByteReader = ByteReader(UnsafeRawBufferPointer(start: nil, count: 0))
  /// The size of the message at the start of `unread`, once its header has come.
  private var awaited: Int = 0
  /// Whether the last message came from a compressed block.
  private var isInflated: Bool = false

  private var buffer: Buffer { buffers.current }

  /// The next message, or nil when more bytes are needed. What it borrows lasts until the next call.
  mutating func next() throws -> Incoming? {
    while true {
      isInflated = !inflated.isAtEnd
      guard let (type, bytes) = isInflated ? try nextInflated() : try nextBuffered() else { return nil }
      if let codec = Codec(rawValue: type) {
        guard !isInflated else { throw MalformedData("a compressed block holds another") }
        inflated = ByteReader(try inflater.inflate(bytes, with: codec))
        continue
      }
      var payload = ByteReader(bytes)
      if let message = try Incoming(type: type, payload: &payload) { return message }
    }
  }

  /// Makes bytes of the last message outlast the next call, mostly without copying them.
  mutating func keep(_ bytes: UnsafeRawBufferPointer) -> KeptBytes {
    isInflated ? inflater.outputs.keep(bytes) : buffers.keep(bytes)
  }

  /// Where to put more bytes, after `next` has returned nil. Then call `received`.
  ///
  /// The space ends soon after a large message does, so that little is left over to be moved.
  mutating func space() -> UnsafeMutableRawBufferPointer {
    if unread.lowerBound > 0 {
      let rest = UnsafeRawBufferPointer(buffer[unread])
      buffers.renew()
      buffer.bytes.copyMemory(from: rest)
      unread = 0..<unread.count
    }
    let isLarge = awaited > FileLimits.blockBytes / 4
    return buffer[unread.upperBound..<(isLarge ? awaited + 512 : FileLimits.blockBytes + 512)]
  }

  mutating func received(_ count: Int) { unread = unread.lowerBound..<unread.upperBound + count }

  private mutating func nextBuffered() throws -> (UInt8, UnsafeRawBufferPointer)? {
    awaited = 0
    guard unread.count >= MessageHeader.size else { return nil }
    var reader = ByteReader(UnsafeRawBufferPointer(buffer[unread]))
    let header = try MessageHeader(from: &reader)
    awaited = MessageHeader.size + header.length
    guard unread.count >= awaited else { return nil }
    unread = unread.dropFirst(awaited)
    return (header.type, try reader.raw(header.length))
  }

  private mutating func nextInflated() throws -> (UInt8, UnsafeRawBufferPointer) {
    let header = try MessageHeader(from: &inflated)
    return (header.type, try inflated.raw(header.length))
  }
}

extension MessageReader {
  /// Waits for more bytes, and returns how many crossed the wire. Every stream closes with a message that says so,
  /// so a plain end is a broken transfer.
  @discardableResult
  mutating func refill(from source: some ByteSource) async throws -> Int {
    try Task.checkCancellation()
    let (count, wireBytes) = try await source.take(into: space())
    guard count > 0 else { throw Violation("it closed the stream in the middle of the transfer") }
    received(count)
    return wireBytes
  }

  /// Waits for the next message.
  mutating func next(from source: some ByteSource, reporter: Reporter?) async throws -> Incoming {
    while true {
      if let message = try next() { return message }
      let count = try await refill(from: source)
      reporter?.countWireBytes(count)
    }
  }
}
