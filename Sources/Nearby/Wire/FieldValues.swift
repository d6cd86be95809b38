import NearbySystem

/// The checked values that a frame's fields hold.
extension ByteReader {
  func bytes(upTo limit: Int) throws -> [UInt8] {
    guard rest.count <= limit else { throw MalformedData("a field is longer than \(limit) bytes") }
    return bytes
  }

  func text(upTo limit: Int) throws -> String {
    guard let text = String(validating: try bytes(upTo: limit), as: UTF8.self) else {
      throw MalformedData("a text is not UTF-8")
    }
    return text
  }

  mutating func number<Number: FixedWidthInteger>() throws -> Number {
    guard let number = Number(exactly: try varint()) else { throw MalformedData("a number is too large") }
    return number
  }
}

/// A frame leaves out a field that is empty or 0, as an absent one reads the same.
extension ByteWriter {
  mutating func optionalField(_ tag: some RawRepresentable<UInt64>, _ value: some Collection<UInt8>) {
    if !value.isEmpty { field(tag, value) }
  }

  mutating func optionalField(_ tag: some RawRepresentable<UInt64>, number: some BinaryInteger) {
    if number != 0 { field(tag, number: number) }
  }
}
