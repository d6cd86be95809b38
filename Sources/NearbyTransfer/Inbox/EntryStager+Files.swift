import NearbySystem

extension EntryStager {
  /// Looks at what stands under a file's names, and adopts its partial. A nil size is a stream's.
  ///
  /// - Throws: `EntryRefusal` when it may not go there, or is surely not there and cannot be stored.
  func existingCopies(ofFile destination: EntryDestination, size: UInt64?, attributes: Attributes) throws
    -> ExistingCopies
  {
    var existing = try existingCopies(destination, kind: .file, size: size, attributes: attributes)
    guard !writer.intent.onlyCompares else { return existing }
    if destination.parent.area.hasAdoptable || writer.rootArea.hasAdoptable {
      existing.partialSize = try adopt(destination.stagingKey(), for: destination.parent)?.size
    }
    if existing.candidates.isEmpty, outcomeWithoutSending(existing) == nil {
      try checkStorable(destination, size: size ?? 0, held: existing.partialSize ?? 0)
    }
    return existing
  }

  /// The outcome of an entry that has no identical copy, when there is then no use in sending it.
  func outcomeWithoutSending(_ existing: ExistingCopies) -> Outcome? {
    if existing.isLeftAlone { return .newer }
    if writer.intent.onlyCompares { return Outcome(existing.isTaken ? .different : .missing) }
    return writer.policy == .skip && existing.occupant != nil ? .skipped : nil
  }

  /// Throws a `EntryRefusal` for what can be known to fail before any of it is sent. `held` bytes of it are staged.
  func checkStorable(_ destination: EntryDestination, size: UInt64, held: UInt64 = 0, isFolder: Bool = false)
    throws
  {
    let (target, area) = (destination.parent, destination.parent.area)
    func refuse(_ reason: String) -> EntryRefusal { EntryRefusal(outcome: .unstorable(reason)) }
    if !target.facts.isNew, !target.notes.withLock({ $0.isKnownWritable }) {
      let folder = try cursor.open(target)
      do { try writer.changing(folder, of: target, folder.checkWritable) } catch {
        throw refuse("its folder cannot be written to: \(error)")
      }
      target.notes.withLock { $0.isKnownWritable = true }
    }
    guard size <= area.sizeLimit else { throw refuse("it is past the receiver's limit on a file's size") }
    let isWorthTrial = size >= InboxLimits.triedFileBytes
    let isNameInDoubt = !area.isNative && (isWorthTrial || isFolder || !destination.name.isPortable)
    if isNameInDoubt || size > area.safeFileSize,
      let objection = try area.objection(to: destination.name, size: size)
    {
      throw refuse(objection)
    }
    // The offer as a whole was held against the inbox's own disk.
    if isWorthTrial, writer.isDense, area.inheritance.device != writer.rootArea.inheritance.device,
      let free = area.root.freeSpace(), size - min(size, held) > free
    {
      throw refuse("there is no space for it on its folder's disk")
    }
  }

  /// Opens a file's partial for writing, keeping the first `kept` bytes of an adopted one.
  func stage(
    file destination: EntryDestination, size: UInt64?, attributes: Attributes, existing: ExistingCopies,
    kept: UInt64 = 0
  ) throws -> PartialFile {
    if let obstacle = destination.obstacle() { throw EntryRefusal(outcome: obstacle) }
    let (staging, area) = (try writer.stagingFolder(for: destination.parent), destination.parent.area)
    func partial(_ file: File, key: BytePath, in folder: StagedFolder? = nil, length: UInt64 = 0)
      -> PartialFile
    {
      PartialFile(
        file, key: key, in: folder, of: area, length: length, attributes: attributes, existing: existing,
        writer: writer)
    }
    // A large file stays out of a staged folder, from which nothing is resumed. So does a name that it has already.
    if let folder = destination.parent.facts.stagedFolder,
      size ?? .max <= InboxLimits.stagedFolderFileBytes, let key = folder.beginFile(destination.name),
      let file = try ignoring(
        .exists, from: { try staging.createFile(key, permissions: attributes.permissions) })
    {
      return partial(file, key: key, in: folder)
    }
    let key = destination.stagingKey()
    guard let partialSize = existing.partialSize else {
      return partial(try staging.createFile(key, permissions: attributes.permissions), key: key)
    }
    let (file, length) = (try staging.openFileForUpdate(key), min(kept, partialSize))
    if length < partialSize { try file.resize(to: length) }
    return partial(file, key: key, length: length)
  }

  /// Deletes the adopted partial of a file that turned out not to need it.
  func discardPartial(of destination: EntryDestination, existing: ExistingCopies) {
    if existing.partialSize != nil { destination.parent.area.discard(destination.stagingKey()) }
  }

  /// Stages a link, unless the same one is there. Its target is only ever text to the inbox.
  func stage(link destination: EntryDestination, to target: BytePath, attributes: Attributes) throws
    -> PendingEntry.State
  {
    let size = UInt64(target.bytes.count)
    let existing = try existingCopies(destination, kind: .link, size: size, attributes: attributes)
    for match in existing.candidates
    where try cursor.open(destination.parent).linkTarget(of: match.name.raw) == target {
      return .decided(.identical(to: match.name, match.status))
    }
    if let outcome = outcomeWithoutSending(existing) { return .decided(outcome) }
    try checkStorable(destination, size: 0)
    let (key, area) = (destination.stagingKey(), destination.parent.area)
    if try adopt(key, for: destination.parent) != nil { area.discard(key) }
    let staging = try writer.stagingFolder(for: destination.parent)
    let made: Void? = try ignoring(.notPermitted, .notImplemented, .unsupported) {
      try staging.createLink(key, to: target)
    }
    guard made != nil else { return .decided(.unstorable("its file system has no symbolic links")) }
    if let modified = attributes.modified { try? staging.setModified(of: key, to: modified) }
    guard let status = try staging.status(of: key) else { throw SystemError("symlinkat", .notFound) }
    return .staged(StagedItem(key: key, area: area, status: status, existing: existing))
  }

  /// Opens the files that were found.
  func openCopies(of destination: EntryDestination, existing: ExistingCopies) -> OpenCopies {
    var copies = OpenCopies()
    if existing.partialSize != nil {
      copies.partial = try? OpenCopy(
        destination.name, try writer.stagingFolder(for: destination.parent).openFile(destination.stagingKey())
      )
    }
    copies.candidates = existing.candidates.compactMap { openCopy($0.name, in: destination.parent) }
    copies.hasUnreadableCandidate = copies.candidates.count < existing.candidates.count
    copies.basis = openBasis(of: destination, existing: existing)
    return copies
  }

  func openBasis(of destination: EntryDestination, existing: ExistingCopies) -> OpenCopy? {
    guard let name = existing.basis else { return nil }
    guard let folder = existing.basisFolder else { return openCopy(name, in: destination.parent) }
    return try? OpenCopy(name, try cursor.open(folder).openFile(name.raw))
  }

  private func openCopy(_ name: FileName, in target: TargetFolder) -> OpenCopy? {
    try? OpenCopy(name, try cursor.open(target).openFile(name.raw))
  }

  private func existingCopies(
    _ destination: EntryDestination, kind: FileStatus.Kind, size: UInt64?, attributes: Attributes
  ) throws -> ExistingCopies {
    if let obstacle = destination.obstacle() { throw EntryRefusal(outcome: obstacle) }
    var existing = ExistingCopies()
    let target = destination.parent
    guard !target.facts.isNew else { return existing }
    let folder = try cursor.open(target)
    let replaces = writer.policy == .overwrite && !writer.intent.onlyCompares
    for name in destination.names() {
      // Where something else has the entry's own name, its first numbered copy is the one that is kept current.
      let isOwn = name == destination.name || (replaces && existing.occupant == nil)
      let found = try writer.occupant(of: name, for: destination, kind: kind, in: folder, isClaiming: isOwn)
      if case .none = found { break }
      if case .protected = found, name == destination.name { throw EntryRefusal(outcome: .protected) }
      existing.isTaken = true
      guard case .namesake(let status) = found else {
        guard writer.intent.isMirroring else { continue }
        try noteObstacle(to: destination, in: folder, existing: &existing)
        break
      }
      if min(status.size, size ?? 0) >= ChunkBoundaryFinder.smallestChunk { existing.basis = name }
      if isOwn { existing.occupant = (name, status) }
      let isReplaceable = isOwn && replaces && !writer.inbox.writers.isConfirmed(status, as: name, in: target)
      // New attributes would show under its other names too, so such a file is replaced instead.
      let isShared =
        isReplaceable && writer.updatesAttributes && status.nameCount > 1
        && (!attributes.changes(to: status, in: target.area).isEmpty
          || (try? attributes.traits.map { try writer.traits.lacks($0, folder.openFile(name.raw)) }) == true)
      if status.size == size, !isShared { existing.candidates.append((name, status)) }
      if existing.candidates.count > InboxLimits.comparedCopies { existing.candidates.remove(at: 1) }
      // It is this file that has to end up current; a numbered copy will not do.
      if isReplaceable || writer.intent.isMirroring { break }
    }
    if replaces || writer.intent == .preview, let occupant = existing.occupant {
      existing.isLeftAlone = writer.leavesAlone(occupant.status, for: attributes.modified)
    }
    if outcomeWithoutSending(existing) != nil { existing.basis = nil }
    return existing
  }
}
