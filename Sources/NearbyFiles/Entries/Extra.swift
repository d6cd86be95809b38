package import NearbySystem

/// Something that only the receiver has, in a folder that a mirror has listed whole.
package struct Extra: Hashable, Sendable {
  /// The index of that folder's entry.
  package var folder: Int
  /// From that folder.
  package var path: RelativePath
  package var isFolder: Bool
  /// What became of it: `removed`, `extra` or `failed`.
  package var status: FileResult.Status = .extra
  package var reason: String?

  package init(
    folder: Int, path: RelativePath, isFolder: Bool, status: FileResult.Status = .extra, reason: String? = nil
  ) {
    (self.status, self.reason) = (status, reason)
    (self.folder, self.path, self.isFolder) = (folder, path, isFolder)
  }
}

extension Extra {
  private enum Field: UInt64 {
    case folder = 1
    case path = 2
    case isFolder = 3
    case status = 4
    case reason = 5
  }

  package func write(to writer: inout ByteWriter) {
    writer.field(Field.folder, number: folder)
    writer.field(Field.path, path.bytes)
    if isFolder { writer.field(Field.isFolder, []) }
    if status != .extra { writer.field(Field.status, number: status.wireValue) }
    if let reason { writer.field(Field.reason, text: reason) }
  }

  package init(from reader: inout ByteReader) throws {
    self.init(folder: 0, path: .top, isFolder: false)
    try reader.fields { (field: Field, value) in
      switch field {
      case .folder: folder = try value.index()
      case .path: path = try value.relativePath()
      case .isFolder: isFolder = true
      case .status: status = .decoded(try value.varint(), ofExtra: true)
      case .reason: reason = value.reason
      }
    }
    guard path != .top else { throw MalformedData("an extra has no path") }
  }
}
