import NearbySystem

/// Tagged fields whose tags are the cases of an enum, and the checked values that transfers put in them.
extension ByteWriter {
  mutating func field(_ tag: some RawRepresentable<UInt64>, _ value: some Collection<UInt8>) {
    field(tag.rawValue, value)
  }

  mutating func field(_ tag: some RawRepresentable<UInt64>, text: String) { field(tag.rawValue, text: text) }

  mutating func field(_ tag: some RawRepresentable<UInt64>, number: some BinaryInteger) {
    field(tag.rawValue, number: UInt64(number))
  }
}

extension ByteReader {
  /// Hands each known field to `read`, and skips the others.
  mutating func fields<Tag: RawRepresentable<UInt64>>(_ read: (Tag, inout ByteReader) throws -> Void) throws {
    while var field = try field() {
      if let tag = Tag(rawValue: field.tag) { try read(tag, &field.value) }
    }
  }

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
