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
  /// What the trash holds, by path and then by age.
  package func listing() async throws -> [EarlierVersion] {
    try await withOwnThread(named: "nearby-list") {
      try await withWorkerPool(named: "nearby-list", upTo: 4) { workers in
        try versions(on: workers, as: EarlierVersion.init)
          .sorted { $0.path == $1.path ? $0.time < $1.time : $0.path < $1.path }
      }
    }
  }
}

extension EarlierVersion {
  fileprivate init?(_ tenancy: Tenancy) {
    guard let end = tenancy.end else { return nil }
    self.init(
      path: tenancy.path, time: Timestamp(milliseconds: end.time), size: tenancy.status?.size ?? 0,
      isRemoved: end.isRemoval, sender: end.sender)
  }
}
