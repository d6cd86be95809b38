import NearbySystem

extension EntryStager {
  /// Looks at what stands under a file's names, and adopts its partial. A nil size is a stream's.
  package func existingCopies(ofFile destination: EntryDestination, size: UInt64?) throws -> ExistingCopies {
    var existing = try existingCopies(destination, kind: .file, size: size)
    if writer.intent != .check, writer.staging.hasAdoptable {
      existing.partialSize = try writer.staging.adopt(destination.stagingKey())?.size
    }
    return existing
  }

  /// The outcome of an entry that has no identical copy, when there is then no use in sending it.
  package func outcomeWithoutSending(_ existing: ExistingCopies) -> Outcome? {
    if writer.intent == .check { return Outcome(existing.isTaken ? .different : .missing) }
    return writer.policy == .skip && existing.occupant != nil ? .skipped : nil
  }

  /// Opens a file's partial for writing, keeping the first `kept` bytes of an adopted one.
  package func stage(
    file destination: EntryDestination, size: UInt64?, attributes: Attributes, existing: ExistingCopies,
    kept: UInt64 = 0
  )
    throws -> PartialFile
  {
    let staging = try stagingFolder()
    // A large file stays out of the staged folder, from which nothing is resumed. So does a name that it has already.
    if let stagedFolder = destination.parent.stagedFolder,
      size ?? .max <= TransferLimits.stagedFolderFileBytes,
      let key = stagedFolder.beginFile(destination.name),
      let file = try ignoring(
        .exists, from: { try staging.createFile(key, permissions: attributes.permissions) })
    {
      return PartialFile(
        file, key: key, in: stagedFolder, attributes: attributes, existing: existing, writer: writer)
    }
    let key = destination.stagingKey()
    guard let partialSize = existing.partialSize else {
      let file = try staging.createFile(key, permissions: attributes.permissions)
      return PartialFile(file, key: key, attributes: attributes, existing: existing, writer: writer)
    }
    let (file, length) = (try staging.openFileForUpdate(key), min(kept, partialSize))
    try file.resize(to: length)
    return PartialFile(
      file, key: key, length: length, attributes: attributes, existing: existing, writer: writer)
  }

  /// Deletes the adopted partial of a file that turned out not to need it.
  package func discardPartial(of destination: EntryDestination, existing: ExistingCopies) {
    if existing.partialSize != nil { writer.staging.discard(destination.stagingKey()) }
  }

  /// Stages a link, unless the same one is there. Its target is only ever text to the inbox.
  func stage(link destination: EntryDestination, to target: BytePath, modified: Timestamp?) throws
    -> PendingEntry.State
  {
    let existing = try existingCopies(destination, kind: .link, size: UInt64(target.bytes.count))
    for match in existing.candidates
    where try cursor.open(destination.parent.savedPath).linkTarget(of: match.name.raw) == target {
      return .decided(.identical(to: match.name, match.status))
    }
    if let outcome = outcomeWithoutSending(existing) { return .decided(outcome) }
    let key = destination.stagingKey()
    if try writer.staging.adopt(key) != nil { writer.staging.discard(key) }
    let staging = try stagingFolder()
    try staging.createLink(key, to: target)
    if let modified { try? staging.setModified(of: key, to: modified) }
    guard let status = try staging.status(of: key) else { throw SystemError("symlinkat", .notFound) }
    return .staged(StagedItem(key: key, status: status, existing: existing))
  }

  /// Opens the files that were found.
  func openCopies(of destination: EntryDestination, existing: ExistingCopies) -> OpenCopies {
    var copies = OpenCopies()
    if existing.partialSize != nil {
      copies.partial = try? OpenCopy(destination.name, try stagingFolder().openFile(destination.stagingKey()))
    }
    copies.candidates = existing.candidates.compactMap { openCopy($0.name, in: destination.parent) }
    copies.hasUnreadableCandidate = copies.candidates.count < existing.candidates.count
    copies.basis = existing.basis.flatMap { openCopy($0, in: destination.parent) }
    return copies
  }

  func openCopy(_ name: FileName, in target: TargetFolder) -> OpenCopy? {
    try? OpenCopy(name, try cursor.open(target.savedPath).openFile(name.raw))
  }

  private func existingCopies(_ destination: EntryDestination, kind: FileStatus.Kind, size: UInt64?) throws
    -> ExistingCopies
  {
    var existing = ExistingCopies()
    guard !destination.parent.isNew else { return existing }
    let folder = try cursor.open(destination.parent.savedPath)
    for name in destination.names() {
      guard let status = try folder.status(of: name.raw) else { break }
      existing.isTaken = true
      guard status.kind == kind else { continue }
      if status.size == size { existing.candidates.append((name, status)) }
      if existing.candidates.count > TransferLimits.comparedCopies { existing.candidates.remove(at: 1) }
      if min(status.size, size ?? 0) >= ChunkBoundaryFinder.smallestChunk { existing.basis = name }
      guard name == destination.name else { continue }
      existing.occupant = status
      // It is this file that has to end up current; a numbered copy will not do.
      if writer.policy == .overwrite, writer.intent != .check,
        !writer.inbox.writers.isConfirmed(status)
      {
        break
      }
    }
    if outcomeWithoutSending(existing) != nil { existing.basis = nil }
    return existing
  }
}

extension OpenCopy {
  fileprivate init?(_ name: FileName, _ file: File) throws {
    self.init(name: name, file: file, status: try file.status())
    guard status.kind == .file else { return nil }
  }
}
