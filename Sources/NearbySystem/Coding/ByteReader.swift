/// Bytes that do not follow their format.
@usableFromInline
package struct MalformedData: Error, Equatable, CustomStringConvertible {
  @usableFromInline package let description: String

  @usableFromInline package init(_ description: String) { self.description = description }
}

/// Reads what `ByteWriter` writes, from untrusted bytes: it throws and never traps.
///
/// It borrows its buffer, as do the slices and readers that it returns. What runs for every field is inlinable.
@usableFromInline
package struct ByteReader {
  @usableFromInline package internal(set) var rest: UnsafeRawBufferPointer

  @inlinable
  package init(_ bytes: UnsafeRawBufferPointer) { rest = bytes }

  /// Lends a reader of `bytes` to `body`.
  package static func reading<Result>(
    _ bytes: [UInt8], _ body: (inout ByteReader) throws -> Result
  ) rethrows -> Result {
    try bytes.withUnsafeBytes { buffer in
      var reader = ByteReader(buffer)
      return try body(&reader)
    }
  }

  @inlinable
  package var isAtEnd: Bool { rest.isEmpty }

  @inlinable
  package mutating func raw(_ count: Int) throws(MalformedData) -> UnsafeRawBufferPointer {
    guard count >= 0, count <= rest.count else { throw MalformedData("the data ends early") }
    defer { rest = UnsafeRawBufferPointer(rebasing: rest[count...]) }
    return UnsafeRawBufferPointer(rebasing: rest[..<count])
  }

  package mutating func byte() throws(MalformedData) -> UInt8 { try raw(1)[0] }

  package mutating func bigEndian<Number: FixedWidthInteger & BitwiseCopyable>(
    _: Number.Type = Number.self
  ) throws(MalformedData) -> Number {
    Number(bigEndian: try raw(MemoryLayout<Number>.size).loadUnaligned(as: Number.self))
  }

  @inlinable
  package mutating func varint() throws(MalformedData) -> UInt64 {
    var value: UInt64 = 0
    for (place, next) in rest.enumerated() {
      guard place < 9 || next <= 1 else { throw MalformedData("a number is too large") }
      value |= UInt64(next & 0x7F) &<< (7 * place)
      guard next < 0x80 else { continue }
      rest = rest.part(from: place + 1)
      return value
    }
    throw MalformedData("the data ends early")
  }

  /// A varint that may not pass `limit`.
  @inlinable
  package mutating func count(upTo limit: Int) throws(MalformedData) -> Int {
    let value = try varint()
    guard let count = Int(exactly: value), count <= limit else {
      throw MalformedData("\(value) is past the limit of \(limit)")
    }
    return count
  }

  /// A copy of all that is left.
  package var bytes: [UInt8] { Array(rest) }

  /// All that is left, with invalid UTF-8 replaced.
  package var text: String { String(decoding: rest, as: UTF8.self) }
}
