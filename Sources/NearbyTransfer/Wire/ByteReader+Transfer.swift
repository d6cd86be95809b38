import NearbySystem

/// The checked values that a transfer's messages hold.
extension ByteReader {
  /// A count of bytes, small enough to add to another.
  mutating func size() throws -> UInt64 {
    let size = try varint()
    guard size <= TransferLimits.bytes else {
      throw MalformedData("a size of \(size) bytes is past the limit")
    }
    return size
  }

  /// The number of an entry.
  mutating func index() throws -> Int { try count(upTo: TransferLimits.entries - 1) }

  func fileName() throws -> FileName {
    do { return try FileName(bytes: bytes) } catch { throw MalformedData("\(error)") }
  }

  func relativePath() throws -> RelativePath {
    do { return try RelativePath(bytes: bytes) } catch { throw MalformedData("\(error)") }
  }

  /// A peer's explanation, cut to a line's length.
  var reason: String { String(decoding: rest.prefix(TransferLimits.reasonBytes), as: UTF8.self) }
}
