/// Builds wire data from bytes, varints and tagged fields. `ByteReader` reads it back.
///
/// Its generic methods are inlinable, since they run several times for every file.
@usableFromInline
package struct ByteWriter: Sendable {
  @usableFromInline package internal(set) var bytes: [UInt8] = []

  package init() {}

  package init(_ build: (inout ByteWriter) -> Void) { build(&self) }

  package mutating func removeAll() { bytes.removeAll(keepingCapacity: true) }

  package mutating func byte(_ value: UInt8) { bytes.append(value) }

  @inlinable
  package mutating func raw(_ value: some Sequence<UInt8>) { bytes.append(contentsOf: value) }

  @inlinable
  package mutating func bigEndian(_ value: some FixedWidthInteger) {
    withUnsafeBytes(of: value.bigEndian) { raw($0) }
  }

  /// Seven bits a byte, least significant first; the top bit says that more follow.
  @usableFromInline
  package mutating func varint(_ value: UInt64) {
    var rest = value
    while rest >= 0x80 {
      byte(UInt8(truncatingIfNeeded: rest) | 0x80)
      rest >>= 7
    }
    byte(UInt8(rest))
  }
}
