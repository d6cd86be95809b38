// A field is a varint tag, a varint length and a value, so that a reader can skip tags it does not know.
// A format names its tags with an enum. These methods are inlinable, since they run for every file.

extension ByteWriter {
  @inlinable
  package mutating func field(_ tag: some RawRepresentable<UInt64>, _ value: some Collection<UInt8>) {
    varint(tag.rawValue)
    varint(UInt64(value.count))
    raw(value)
  }

  @inlinable
  package mutating func field(_ tag: some RawRepresentable<UInt64>, text: String) { field(tag, text.utf8) }

  /// A field whose value is one varint.
  @inlinable
  package mutating func field(_ tag: some RawRepresentable<UInt64>, number: some BinaryInteger) {
    let number = UInt64(number)
    varint(tag.rawValue)
    varint(UInt64(max(1, (UInt64.bitWidth - number.leadingZeroBitCount + 6) / 7)))
    varint(number)
  }
}

extension ByteReader {
  /// Hands each known field to `read`, in order, and skips the others.
  @inlinable
  package func fields<Tag: RawRepresentable<UInt64>>(_ read: (Tag, inout ByteReader) throws -> Void) throws {
    var rest = self
    while var field = try rest.nextField() {
      if let tag = Tag(rawValue: field.tag) { try read(tag, &field.value) }
    }
  }

  /// Checks that the bytes are fields, for a format that has no tags yet.
  package func skipFields() throws(MalformedData) {
    var rest = self
    while try rest.nextField() != nil {}
  }

  @inlinable
  mutating func nextField() throws(MalformedData) -> (tag: UInt64, value: ByteReader)? {
    isAtEnd ? nil : (try varint(), ByteReader(try raw(count(upTo: .max))))
  }
}
