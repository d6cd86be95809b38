import NearbySystem

/// The tagged fields of a frame's body. Unknown tags are never asked for; of repeated ones the last counts.
struct Fields {
  private let body: ByteReader

  /// Borrows `body`, which is checked here so that look-ups cannot fail.
  init(_ body: ByteReader) throws {
    var rest = body
    while try rest.field() != nil {}
    self.body = body
  }

  /// The first `limit` values of a field that may repeat.
  func all(_ tag: UInt64, upTo limit: Int) -> [ByteReader] {
    var values: [ByteReader] = []
    forEach(tag) { if values.count < limit { values.append($0) } }
    return values
  }

  /// An absent field is empty.
  func bytes(_ tag: UInt64, upTo limit: Int) throws -> [UInt8] {
    guard let value = last(tag) else { return [] }
    guard value.rest.count <= limit else { throw MalformedData("a field is longer than \(limit) bytes") }
    return value.bytes
  }

  func text(_ tag: UInt64, upTo limit: Int) throws -> String {
    guard let text = String(validating: try bytes(tag, upTo: limit), as: UTF8.self) else {
      throw MalformedData("a text is not UTF-8")
    }
    return text
  }

  /// A peer's display name.
  func name(_ tag: UInt64) throws -> String {
    let name = try text(tag, upTo: Limits.nameSize)
    guard !name.isEmpty else { throw MalformedData("a peer has no name") }
    return name
  }

  /// An absent field is 0.
  func number<Number: FixedWidthInteger>(_ tag: UInt64) throws -> Number {
    guard var value = last(tag) else { return 0 }
    guard let number = Number(exactly: try value.varint()) else {
      throw MalformedData("a number is too large")
    }
    return number
  }

  private func last(_ tag: UInt64) -> ByteReader? {
    var value: ByteReader?
    forEach(tag) { value = $0 }
    return value
  }

  private func forEach(_ tag: UInt64, _ visit: (ByteReader) -> Void) {
    var rest = body
    while let field = try? rest.field() {
      if field.tag == tag { visit(field.value) }
    }
  }
}

extension ByteWriter {
  /// Leaves out a value that is empty, as an absent field reads the same.
  mutating func optionalField(_ tag: UInt64, _ value: some Collection<UInt8>) {
    if !value.isEmpty { field(tag, value) }
  }

  mutating func optionalField(_ tag: UInt64, number: some BinaryInteger) {
    if number != 0 { field(tag, number: UInt64(number)) }
  }
}
