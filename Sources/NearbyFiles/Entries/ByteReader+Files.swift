package import NearbySystem

/// The checked values that a transfer's messages hold.
extension ByteReader {
  /// A count of bytes, small enough to add to another.
  package mutating func size() throws -> UInt64 {
    let size = try varint()
    guard size <= FileLimits.bytes else {
      throw MalformedData("a size of \(size) bytes is past the limit")
    }
    return size
  }

  /// The number of an entry.
  package mutating func index() throws -> Int { try count(upTo: FileLimits.entries - 1) }

  package func fileName() throws -> FileName {
    do { return try FileName(bytes: bytes) } catch { throw MalformedData("\(error)") }
  }

  package func relativePath() throws -> RelativePath {
    do { return try RelativePath(bytes: bytes) } catch { throw MalformedData("\(error)") }
  }

  /// A peer's explanation, cut to a line's length.
  package var reason: String { String(decoding: rest.prefix(FileLimits.reasonBytes), as: UTF8.self) }
}
