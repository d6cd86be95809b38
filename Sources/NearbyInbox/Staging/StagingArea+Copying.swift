import NearbyFiles
import NearbySystem

extension StagingArea {
  /// Stages here a copy of what is staged elsewhere, with its holes. It blocks.
  func stageCopy(of item: StagedItem, under key: BytePath, for writer: InboxWriter) throws -> StagedItem {
    let (old, new) = (try item.area.folder(), try folder())
    guard item.status.kind == .file else {
      try new.createLink(key, to: try old.linkTarget(of: item.key))
      try? new.setModified(of: key, to: item.status.modified)
      return StagedItem(key: key, area: self, status: try new.status(of: key) ?? item.status)
    }
    let (source, size) = (try old.openFile(item.key), item.status.size)
    let attributes = Attributes(permissions: item.status.permissions, modified: item.status.modified)
    let copy = PartialFile(
      try new.createFile(key, permissions: attributes.permissions), key: key, of: self,
      attributes: attributes,
      writer: writer)
    let buffer = Buffer(capacity: FileLimits.blockBytes)
    defer { withExtendedLifetime(buffer) {} }
    var runs = DataRuns(of: source, size: size)
    while copy.length < size {
      try Task.checkCancellation()
      let data = runs.first(in: copy.length..<size)
      copy.appendHole(length: data.lowerBound - copy.length)
      let piece = buffer[0..<Int(min(UInt64(buffer.capacity), data.upperBound - data.lowerBound))]
      guard try source.read(into: piece, at: data.lowerBound) == piece.count else {
        throw SystemError("pread", .inputOutput)
      }
      try copy.append(UnsafeRawBufferPointer(piece))
    }
    return try copy.finish()
  }
}
