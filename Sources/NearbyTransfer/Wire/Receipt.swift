import NearbySystem

/// A result as it travels: the sender knows the entry's path already.
struct Receipt: Hashable, Sendable {
  var index: Int
  var status: FileResult.Status
  /// The name under which the entry is held, when that is not its own.
  var newName: FileName?
  var reason: String?
  /// For an identical entry, the `stamp` of the receiver's copy: it may be the sender's very file.
  var stamp: UInt64?
  var replaced: FileResult.Replaced?
}

extension Receipt {
  private enum Field: UInt64 {
    case index = 1
    case status = 2
    case newName = 3
    case reason = 4
    case stamp = 5
    case replaced = 6
  }

  func write(to writer: inout ByteWriter) {
    writer.field(Field.index, number: index)
    writer.field(Field.status, number: status.wireValue)
    if let newName { writer.field(Field.newName, newName.bytes) }
    if let reason { writer.field(Field.reason, text: reason) }
    if let stamp { writer.field(Field.stamp, number: stamp) }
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
      case .stamp: stamp = try value.varint()
      case .replaced: replaced = .init(rawValue: UInt8(clamping: try value.varint())) ?? .olderCopy
      }
    }
  }
}

extension FileStatus {
  /// Tells a file from its copies, and from what it was before a change, on every machine that mounts it.
  /// A folder changes with every file that arrives in it, so its stamp goes by the inode alone.
  var stamp: UInt64 {
    Self.stamp(inode: identity.inode, changed: kind == .folder ? 0 : changed.wrappingNanoseconds)
  }

  static func stamp(inode: UInt64, changed: UInt64) -> UInt64 { inode &* 0x9E37_79B9_7F4A_7C15 &+ changed }
}

extension Timestamp {
  var wrappingNanoseconds: UInt64 { UInt64(bitPattern: seconds) &* 1_000_000_000 &+ UInt64(nanoseconds) }
}
