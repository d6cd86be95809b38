import NearbySystem

/// Builds a protobuf message. Every field that is given is written, zeros too, since proto2 tells them from none.
struct ProtoWriter {
  /// How many bytes the caller appends to ``bytes``, as the value of the last field. That spares copying them.
  private(set) var tailCount: Int = 0
  private var writer: ByteWriter = ByteWriter()

  init(_ build: (inout ProtoWriter) -> Void) { build(&self) }

  var bytes: [UInt8] { writer.bytes }

  mutating func add(_ field: UInt64, _ value: some BinaryInteger) {
    writer.varint(field << 3)
    writer.varint(UInt64(truncatingIfNeeded: value))
  }

  mutating func add(_ field: UInt64, _ value: Bool) { add(field, value ? 1 : 0) }

  mutating func add(_ field: UInt64, _ value: String) { add(field, Array(value.utf8)) }

  mutating func add(_ field: UInt64, _ value: [UInt8], thenTail count: Int = 0) {
    precondition(tailCount == 0, "a tail must come last")
    writer.varint(field << 3 | 2)
    writer.varint(UInt64(value.count + count))
    writer.raw(value)
    tailCount = count
  }

  mutating func add(_ field: UInt64, _ build: (inout ProtoWriter) -> Void) {
    let inner = ProtoWriter(build)
    add(field, inner.bytes, thenTail: inner.tailCount)
  }

  /// The frame that both layers use: version 1, a type, and its body in the field after the type's number.
  static func frame(ofType type: UInt64, _ body: ((inout ProtoWriter) -> Void)?) -> ProtoWriter {
    ProtoWriter { frame in
      frame.add(1, 1)
      frame.add(2) { inner in
        inner.add(1, type)
        if let body { inner.add(type + 1, body) }
      }
    }
  }
}

/// Reads a protobuf message in place, from untrusted bytes. Of a field that comes twice, the last counts.
struct ProtoReader {
  private enum Value {
    case integer(UInt64)
    case bytes(UnsafeRawBufferPointer)
  }

  let raw: UnsafeRawBufferPointer

  init(_ raw: UnsafeRawBufferPointer) { self.raw = raw }

  var bytes: [UInt8] { Array(raw) }

  /// With invalid UTF-8 replaced.
  var text: String { String(decoding: raw, as: UTF8.self) }

  /// Nil when the field is absent.
  func integerIfPresent(_ field: UInt64) throws -> Int64? {
    var last: Int64?
    try scan(for: field) { if case .integer(let value) = $0 { last = Int64(bitPattern: value) } }
    return last
  }

  func integer(_ field: UInt64) throws -> Int64 { try integerIfPresent(field) ?? 0 }

  /// A size or an offset.
  func count(_ field: UInt64) throws -> UInt64 {
    guard let count = UInt64(exactly: try integer(field)) else { throw MalformedData("a size is negative") }
    return count
  }

  /// A nested message, a string or bytes. An absent one is empty.
  func part(_ field: UInt64) throws -> ProtoReader {
    var last = ProtoReader(UnsafeRawBufferPointer(start: nil, count: 0))
    try forEach(field) { last = $0 }
    return last
  }

  func forEach(_ field: UInt64, _ body: (ProtoReader) throws -> Void) throws {
    try scan(for: field) { if case .bytes(let bytes) = $0 { try body(ProtoReader(bytes)) } }
  }

  /// The values of a repeated field, packed or not.
  func integers(_ field: UInt64, upTo limit: Int) throws -> [Int64] {
    var values: [Int64] = []
    func append(_ value: UInt64) throws {
      guard values.count < limit else { throw MalformedData("a list has more than \(limit) numbers") }
      values.append(Int64(bitPattern: value))
    }
    try scan(for: field) { value in
      switch value {
      case .integer(let value): try append(value)
      case .bytes(let packed):
        var reader = ByteReader(packed)
        while !reader.isAtEnd { try append(try reader.varint()) }
      }
    }
    return values
  }

  /// The parts of what ``ProtoWriter/frame(ofType:_:)`` writes.
  func frame() throws -> (type: Int64, body: ProtoReader) {
    guard try integer(1) == 1 else { throw MalformedData("a frame is not of version 1") }
    let inner = try part(2)
    let type = try inner.integer(1)
    return (type, try inner.part(UInt64(truncatingIfNeeded: type) &+ 1))
  }

  private func scan(for field: UInt64, _ body: (Value) throws -> Void) throws {
    var reader = ByteReader(raw)
    while !reader.isAtEnd {
      let key = try reader.varint()
      let value: Value
      switch key & 7 {
      case 0: value = .integer(try reader.varint())
      case 2: value = .bytes(try reader.raw(reader.count(upTo: raw.count)))
      case 1, 5:
        _ = try reader.raw(key & 7 == 1 ? 8 : 4)
        continue
      default: throw MalformedData("a field has an unknown wire type")
      }
      if key >> 3 == field { try body(value) }
    }
  }
}

extension [UInt8] {
  /// Lends these bytes to `body` as a message.
  func readingMessage<Value>(_ body: (ProtoReader) throws -> Value) rethrows -> Value {
    try withUnsafeBytes { try body(ProtoReader($0)) }
  }
}
