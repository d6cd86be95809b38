import NearbySystem

/// What comes before each payload: a type byte and a 24-bit big-endian length.
struct MessageHeader {
  static let size: Int = 4

  let type: UInt8
  let length: Int

  func store(in bytes: UnsafeMutableRawBufferPointer) {
    bytes.storeBytes(of: (UInt32(type) << 24 | UInt32(length)).bigEndian, as: UInt32.self)
  }
}

extension MessageHeader {
  init(from reader: inout ByteReader) throws {
    let word = try reader.bigEndian(UInt32.self)
    self.init(type: UInt8(word >> 24), length: Int(word & 0xFF_FFFF))
    guard length <= TransferLimits.messageBytes else {
      throw MalformedData("a message of \(length) bytes is too long")
    }
  }
}

/// A message of either direction. nearby-transfer(7) specifies them.
protocol TransferMessage {
  /// Reads a payload. Nil for a type from a later version, which is skipped.
  init?(type: UInt8, payload: inout ByteReader) throws

  /// Writes the payload and returns the type.
  func write(to writer: inout ByteWriter) -> UInt8
}
