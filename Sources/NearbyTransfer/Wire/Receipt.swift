import NearbySystem

/// A result as it travels: the sender knows the entry's path already.
struct Receipt: Hashable, Sendable {
  var index: Int
  var status: FileResult.Status
  /// The name under which the entry is held, when that is not its own.
  var newName: FileName?
  var reason: String?
  /// For an identical entry, the `fingerprint` of the receiver's copy: it may be the sender's very file.
  var fingerprint: UInt64?
  var replaced: FileResult.Replaced?
}

extension Receipt {
  private enum Field: UInt64 {
    case index = 1
    case status = 2
    case newName = 3
    case reason = 4
    case fingerprint = 5
    case replaced = 6
  }

  func write(to writer: inout ByteWriter) {
    writer.field(Field.index, number: index)
    writer.field(Field.status, number: status.wireValue)
    if let newName { writer.field(Field.newName, newName.bytes) }
    if let reason { writer.field(Field.reason, text: reason) }
    if let fingerprint { writer.field(Field.fingerprint, number: fingerprint) }
    if let replaced { writer.field(Field.replaced, number: replaced.rawValue) }
  }

  init(from reader: inout ByteReader) throws {
    self.init(index: 0, status: .failed)
    try reader.fields { (field: Field, value) in
      switch field {
      case .index: index = try value.index()
      case .status: status = .decoded(try value.varint())
      case .newName: newName = try value.fileName()
      case .reason: reason = value.reason
      case .fingerprint: fingerprint = try value.varint()
      case .replaced: replaced = .init(rawValue: UInt8(clamping: try value.varint())) ?? .olderCopy
      }
    }
  }
}
