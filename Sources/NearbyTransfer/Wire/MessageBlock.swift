import NearbySystem

/// Outgoing messages, gathered in one reused buffer so that many small files share a write.
struct MessageBlock {
  private static let dataOverhead: Int = MessageHeader.size + Digest.byteCount

  private var buffer: Buffer = makeBuffer()
  private var scratch: ByteWriter = ByteWriter()
  private let size: Int
  private(set) var count: Int = 0

  /// `size` is what a block is filled to; the last message may overshoot it.
  init(size: Int = FileLimits.blockBytes) { self.size = size }

  /// Room for any block, also after the worst growth that compression can cause.
  static func makeBuffer() -> Buffer { Buffer(capacity: 2 * TransferLimits.messageBytes) }

  var bytes: UnsafeRawBufferPointer { UnsafeRawBufferPointer(buffer[0..<count]) }

  /// Whether the block should be sent. Until then any one message fits, and a few short ones after it.
  var isFull: Bool { count > size - size / 32 }

  mutating func removeAll() { count = 0 }

  /// Takes back the messages since `count` was `earlier`.
  mutating func cut(to earlier: Int) { count = earlier }

  /// Empties the block by giving its buffer away.
  mutating func takeBuffer(replacingWith spare: Buffer) -> Buffer {
    count = 0
    return exchange(&buffer, with: spare)
  }

  mutating func append(_ message: some TransferMessage) {
    scratch.removeAll()
    let type = message.write(to: &scratch)
    let payload = buffer[count + MessageHeader.size..<buffer.capacity]
    scratch.bytes.withUnsafeBytes { payload.copyMemory(from: $0) }
    close(MessageHeader(type: type, length: scratch.bytes.count))
  }

  /// Where to read file contents, so that they are never copied. Then call `appendData`.
  func dataSpace(upTo limit: UInt64) -> UnsafeMutableRawBufferPointer {
    let start = count + Self.dataOverhead
    let room = max(size - start, size / 32)
    return buffer[start..<start + Int(min(UInt64(room), limit))]
  }

  /// Makes a `data` message of the first `length` bytes of `dataSpace`.
  mutating func appendData(length: Int, digester: Digester) {
    let start = count + Self.dataOverhead
    let digest = digester.digest(of: UnsafeRawBufferPointer(buffer[start..<start + length]))
    buffer.bytes.storeBytes(of: digest.high.bigEndian, toByteOffset: start - 16, as: UInt64.self)
    buffer.bytes.storeBytes(of: digest.low.bigEndian, toByteOffset: start - 8, as: UInt64.self)
    close(MessageHeader(type: SenderMessage.Kind.data.rawValue, length: Digest.byteCount + length))
  }

  private mutating func close(_ header: MessageHeader) {
    header.store(in: buffer[count..<count + MessageHeader.size])
    count += MessageHeader.size + header.length
  }
}

extension TransferMessage {
  /// The message with its header, for the few that travel alone.
  var encoded: [UInt8] {
    var block = MessageBlock()
    block.append(self)
    return Array(block.bytes)
  }
}
