import NearbyFiles
package import NearbyInbox
package import NearbySystem

/// A file or link in a trash.
package struct EarlierVersion: Hashable, Sendable {
  /// The path that it had: absolute on this machine, and as it was sent on another.
  package var path: BytePath
  /// When it went to the trash.
  package var time: Timestamp
  package var size: UInt64
  /// Otherwise it was replaced.
  package var isRemoved: Bool
  /// The sender whose transfer did that, where it is known. It does not travel.
  package var sender: String?
}

extension EarlierVersion {
  private enum Field: UInt64 {
    case path = 1
    case time = 2
    case size = 3
    case removed = 4
  }

  init(from reader: inout ByteReader) throws {
    self.init(path: "", time: Timestamp(seconds: 0), size: 0, isRemoved: false)
    try reader.fields { (field: Field, value) in
      switch field {
      case .path: path = try value.relativePath().raw
      case .time: time = Timestamp(milliseconds: Int64(try value.size()))
      case .size: size = try value.size()
      case .removed: isRemoved = true
      }
    }
    guard !path.isEmpty else { throw MalformedData("a version has no path") }
  }

  func write(to writer: inout ByteWriter) {
    writer.field(Field.path, path.bytes)
    writer.field(Field.time, number: UInt64(clamping: time.milliseconds))
    writer.field(Field.size, number: size)
    if isRemoved { writer.field(Field.removed, []) }
  }
}

extension Past {
  /// What the trash holds, by path and then by age. It blocks.
  package func listing() throws -> [EarlierVersion] {
    try versions().compactMap { version in
      version.end.map {
        EarlierVersion(
          path: version.path, time: Timestamp(milliseconds: $0.time), size: version.status?.size ?? 0,
          isRemoved: $0.isRemoval, sender: $0.sender)
      }
    }.sorted { $0.path == $1.path ? $0.time < $1.time : $0.path < $1.path }
  }
}
