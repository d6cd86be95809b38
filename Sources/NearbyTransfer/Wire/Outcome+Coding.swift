import NearbySystem

/// The `result` message.
extension Outcome {
  private enum Field: UInt64 {
    case index = 1
    case status = 2
    case newName = 3
    case reason = 4
    case fingerprint = 5
    case replaced = 6
    case keptWork = 7
    case lacksTraits = 8
  }

  func write(at index: Int, to writer: inout ByteWriter) {
    writer.field(Field.index, number: index)
    writer.field(Field.status, number: status.wireValue)
    if let newName { writer.field(Field.newName, newName.bytes) }
    if let reason { writer.field(Field.reason, text: reason) }
    if let fingerprint { writer.field(Field.fingerprint, number: fingerprint) }
    if marks.contains(.replaced) {
      writer.field(Field.replaced, number: marks.contains(.receiversWork) ? 2 : 1)
    } else if marks.contains(.receiversWork) {
      writer.field(Field.keptWork, [])
    }
    if marks.contains(.lacksTraits) { writer.field(Field.lacksTraits, []) }
  }

  static func read(from reader: inout ByteReader) throws -> (index: Int, Outcome) {
    var (index, outcome) = (0, Outcome(.failed))
    try reader.fields { (field: Field, value) in
      switch field {
      case .index: index = try value.index()
      case .status: outcome.status = .decoded(try value.varint())
      case .newName: outcome.newName = try value.fileName()
      case .reason: outcome.reason = value.reason
      case .fingerprint: outcome.fingerprint = try value.varint()
      case .replaced:
        outcome.marks.formUnion(try value.varint() == 2 ? [.replaced, .receiversWork] : .replaced)
      case .keptWork: outcome.marks.insert(.receiversWork)
      case .lacksTraits: outcome.marks.insert(.lacksTraits)
      }
    }
    return (index, outcome)
  }
}

/// The `extra` and `extra-result` messages.
extension Extra {
  private enum Field: UInt64 {
    case folder = 1
    case path = 2
    case isFolder = 3
    case status = 4
    case reason = 5
  }

  func write(_ outcome: Outcome = Outcome(.extra), to writer: inout ByteWriter) {
    writer.field(Field.folder, number: folder)
    writer.field(Field.path, path.bytes)
    if isFolder { writer.field(Field.isFolder, []) }
    if outcome.status != .extra { writer.field(Field.status, number: outcome.status.wireValue) }
    if let reason = outcome.reason { writer.field(Field.reason, text: reason) }
  }

  static func read(from reader: inout ByteReader) throws -> (Extra, Outcome) {
    var (folder, path, isFolder, outcome) = (0, RelativePath.top, false, Outcome(.extra))
    try reader.fields { (field: Field, value) in
      switch field {
      case .folder: folder = try value.index()
      case .path: path = try value.relativePath()
      case .isFolder: isFolder = true
      case .status: outcome.status = .decoded(try value.varint(), ofExtra: true)
      case .reason: outcome.reason = value.reason
      }
    }
    guard path != .top else { throw MalformedData("an extra has no path") }
    return (Extra(folder: folder, path: path, isFolder: isFolder), outcome)
  }
}
