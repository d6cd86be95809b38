import Nearby
import NearbySystem

/// The SHA-256 of a packed piece. A member believes it because the sender said it, and nothing else of a piece.
struct PieceName: Hashable, Sendable {
  let words: SIMD4<UInt64>

  func write(to writer: inout ByteWriter) { for place in 0..<4 { writer.bigEndian(words[place]) } }
}

extension PieceName {
  init(from reader: inout ByteReader) throws {
    words = SIMD4(
      try reader.bigEndian(), try reader.bigEndian(), try reader.bigEndian(), try reader.bigEndian())
  }

  init(of packed: [UInt8]) throws {
    self = try ByteReader.reading(OpenSSL.sha256(packed), PieceName.init(from:))
  }
}

/// A member as the sender has reached it.
struct RelayContact: Hashable, Sendable {
  let id: DeviceID
  let address: SocketAddress
}

/// What is said in a room. nearby-transfer(7) specifies it under PASSING ON.
enum RelayMessage: TransferMessage, Hashable, Sendable {
  private enum Kind: UInt8 {
    case step = 48
    case member = 49
    case admit = 50
    case fetch = 51
    case piece = 52
    case have = 53
    case missed = 54
    case used = 55
    case want = 56
    case unwant = 57
  }

  /// The next bytes of the transfer: a packed script, and the piece that fills its gaps.
  struct Step: Hashable, Sendable {
    enum Filling: Hashable, Sendable {
      case named(PieceName)
      case enclosed([UInt8])
    }

    var script: [UInt8]
    var filling: Filling

    var name: PieceName? { if case .named(let name) = filling { name } else { nil } }
  }

  case step(Step)
  case member(number: Int, RelayContact)
  /// This device may fetch from the member.
  case admit(DeviceID)
  /// Where to get a piece. Without a member, from none of them.
  case fetch(PieceName, from: Int?)
  case piece(PieceName, [UInt8])
  case have(PieceName)
  /// That member could not be reached, broke off, or passed on wrong bytes.
  case missed(member: Int)
  /// How many steps the member has used in all.
  case used(Int)
  case want(PieceName)
  case unwant(PieceName)

  private enum StepField: UInt64 {
    case script = 1
    case name = 2
    case enclosed = 3
  }

  /// The message with its header.
  var framed: [UInt8] {
    var writer = ByteWriter()
    writer.bigEndian(UInt32(0))
    let type = write(to: &writer)
    var bytes = exchange(&writer, with: ByteWriter()).bytes
    let header = MessageHeader(type: type, length: bytes.count - MessageHeader.size)
    bytes.withUnsafeMutableBytes(header.store)
    return bytes
  }

  func write(to writer: inout ByteWriter) -> UInt8 {
    switch self {
    case .step(let step):
      writer.field(StepField.script, step.script)
      switch step.filling {
      case .named(let name): writer.field(StepField.name, ByteWriter(name.write).bytes)
      case .enclosed(let bytes): writer.field(StepField.enclosed, bytes)
      }
    case .member(let number, let contact):
      writer.varint(UInt64(number))
      writer.raw(contact.id.bytes)
      writer.bigEndian(contact.address.port)
      writer.raw(contact.address.ip)
    case .admit(let id): writer.raw(id.bytes)
    case .fetch(let name, let number):
      name.write(to: &writer)
      if let number { writer.varint(UInt64(number)) }
    case .piece(let name, let bytes):
      name.write(to: &writer)
      writer.raw(bytes)
    case .have(let name), .want(let name), .unwant(let name): name.write(to: &writer)
    case .missed(let number), .used(let number): writer.varint(UInt64(number))
    }
    return kind.rawValue
  }

  init?(type: UInt8, payload: inout ByteReader) throws {
    switch Kind(rawValue: type) {
    case .step: self = .step(try Self.step(from: payload))
    case .member:
      let (number, id) = (try payload.count(upTo: .max), try Self.id(from: &payload))
      let port = try payload.bigEndian(UInt16.self)
      guard let address = SocketAddress(ip: payload.bytes, port: port) else {
        throw MalformedData("a member's address has the wrong size")
      }
      self = .member(number: number, RelayContact(id: id, address: address))
    case .admit: self = .admit(try Self.id(from: &payload))
    case .fetch:
      self = .fetch(
        try PieceName(from: &payload), from: payload.isAtEnd ? nil : try payload.count(upTo: .max))
    case .piece: self = .piece(try PieceName(from: &payload), try Self.packed(payload))
    case .have: self = .have(try PieceName(from: &payload))
    case .missed: self = .missed(member: try payload.count(upTo: .max))
    case .used: self = .used(try payload.count(upTo: .max))
    case .want: self = .want(try PieceName(from: &payload))
    case .unwant: self = .unwant(try PieceName(from: &payload))
    case nil: return nil
    }
  }

  /// For whoever hears it from the wrong side.
  var outOfPlace: Violation { Violation("its '\(kind)' message is out of place") }

  private var kind: Kind {
    switch self {
    case .step: .step
    case .member: .member
    case .admit: .admit
    case .fetch: .fetch
    case .piece: .piece
    case .have: .have
    case .missed: .missed
    case .used: .used
    case .want: .want
    case .unwant: .unwant
    }
  }

  private static func step(from payload: ByteReader) throws -> Step {
    var step = Step(script: [], filling: .enclosed([]))
    try payload.fields { (field: StepField, value) in
      switch field {
      case .script: step.script = try packed(value)
      case .name: step.filling = .named(try PieceName(from: &value))
      case .enclosed: step.filling = .enclosed(try packed(value))
      }
    }
    return step
  }

  private static func packed(_ payload: ByteReader) throws -> [UInt8] {
    guard payload.rest.count <= RelayLimits.packedBytes else { throw MalformedData("a piece is too long") }
    return payload.bytes
  }

  private static func id(from payload: inout ByteReader) throws -> DeviceID {
    guard let id = DeviceID(bytes: Array(try payload.raw(32))) else {
      throw MalformedData("an ID is damaged")
    }
    return id
  }
}
