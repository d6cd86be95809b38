import NearbySystem

extension Publisher {
  /// Does as `mv` does where no rename reaches a folder, as between project quotas or the disks of a union mount:
  /// stages a copy in the folder itself, and names that.
  func nameCopy(of item: StagedItem, at destination: EntryDestination) throws -> Outcome {
    let folder = try cursor.open(destination.parent)
    let area = StagingArea(root: folder, inheritance: try folder.inheritance(), owner: writer.owner)
    defer { area.close(keepingFiles: false) }
    let copy = try stageCopy(of: item, under: destination.stagingKey(), in: area)
    try flusher.flushData(of: [copy])
    writer.confirmed.insert([copy])
    let outcome = try name(copy, at: destination)
    item.area.discard(item.key)
    return outcome
  }

  private func stageCopy(of item: StagedItem, under key: BytePath, in area: StagingArea) throws -> StagedItem
  {
    let (old, new) = (try item.area.folder(), try area.folder())
    guard item.status.kind == .file else {
      try new.createLink(key, to: try old.linkTarget(of: item.key))
      try? new.setModified(of: key, to: item.status.modified)
      return StagedItem(
        key: key, area: area, status: try new.status(of: key) ?? item.status, existing: item.existing)
    }
    let (source, size) = (try old.openFile(item.key), item.status.size)
    let attributes = Attributes(permissions: item.status.permissions, modified: item.status.modified)
    let copy = PartialFile(
      try new.createFile(key, permissions: attributes.permissions), key: key, of: area,
      attributes: attributes,
      existing: item.existing, writer: writer)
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
