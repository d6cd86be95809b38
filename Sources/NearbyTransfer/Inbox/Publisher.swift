import NearbySystem

/// Gives staged files their final names, a group at a time: flush the data, rename, flush the names.
///
/// In that order a crash leaves the old state or the new under each name, never a part of a file.
final class Publisher {
  let writer: InboxWriter
  var cursor: FolderCursor
  lazy var flusher: Flusher = Flusher(writer)

  init(_ writer: InboxWriter) {
    self.writer = writer
    cursor = FolderCursor(root: writer.root)
  }

  /// Returns an outcome for each entry. Those that are whole are on the disk, if the inbox flushes.
  ///
  /// - Throws: A `NearbyError` when the disk fails. Nothing of the group may then be confirmed.
  func publish(_ entries: [PendingEntry]) throws -> [Outcome] {
    let staged = entries.compactMap(\.stagedItem)
    try flusher.flushData(of: staged)
    writer.confirmed.insert(staged)
    let outcomes = try entries.map(publish)
    let named = Timestamp.now
    try flusher.flushNames(of: zip(entries, outcomes).filter { $1.status.isWhole && !$0.isFlushed })
    recordStamps(of: entries, outcomes: outcomes, named: named)
    return outcomes
  }

  private func publish(_ pending: PendingEntry) throws -> Outcome {
    var outcome: Outcome
    do {
      switch pending.state {
      case .decided(let decided): outcome = decided
      case .batched: preconditionFailure("its staging was not awaited")
      case .stagedFolder(let folder): outcome = try name(folder, at: pending.destination)
      case .furtherName(let file, let existing):
        outcome = try link(file, at: pending.destination, existing: existing)
      case .staged(let item) where item.stagedFolder?.isMoved == true:
        return Outcome(.saved, name: pending.destination.name)
      case .staged(let item):
        outcome =
          try ignoring(.otherDevice) { try name(item, at: pending.destination) }
          ?? nameCopy(of: item, at: pending.destination)
      }
      if writer.intent == .preview, differsInAttributes(outcome, for: pending) { return Outcome(.different) }
      if try !confirmMatch(of: &outcome, for: pending) {
        outcome = Outcome(.failed, reason: "the receiver's copy changed meanwhile; send it again")
      }
      try notePlace(of: pending, outcome)
    } catch {
      outcome = try writer.outcome(of: error)
    }
    if let item = pending.stagedItem, outcome.status != .saved { item.area.discard(item.key) }
    return outcome
  }

  /// Whether a mirror would change the mode or time of what was found identical. A folder's time is no news, as it
  /// follows from what the folder holds.
  private func differsInAttributes(_ outcome: Outcome, for pending: PendingEntry) -> Bool {
    let area = pending.destination.parent.area
    guard area.isNative, let match = outcome.match, let attributes = pending.attributes else { return false }
    let changes = attributes.changes(to: match, in: area)
    guard match.kind != .folder else { return changes.permissions != nil }
    return !changes.isEmpty && !writer.leavesAlone(match, for: attributes.modified)
  }

  /// A file that was found identical is the only copy too. Checks that it is still there, and keeps it there.
  private func confirmMatch(of outcome: inout Outcome, for pending: PendingEntry) throws -> Bool {
    guard let match = outcome.match, let name = outcome.name, match.kind != .folder,
      !writer.intent.onlyCompares
    else { return true }
    let target = pending.destination.parent
    let folder = try cursor.open(target)
    return try writer.inbox.writers.replacing.withLock { _ in
      guard let found = try folder.status(of: name.raw),
        (found.size, found.modified) == (match.size, match.modified),
        isStill(match, found, named: name, in: target)
      else { return false }
      let isUpdated = writer.updatesAttributes && update(found, named: name, in: folder, for: pending)
      let confirmed = isUpdated ? try folder.status(of: name.raw) ?? found : found
      writer.confirmed.insert(confirmed, as: name, in: target)
      if found.changed == match.changed,
        writer.began.isTickAfter(nanoseconds: match.changed.wrappingNanoseconds)
      {
        outcome.verified = confirmed
      }
      return true
    }
  }

  /// Gives an identical file or link the sender's mode and time, and returns whether there was any to give.
  private func update(_ found: FileStatus, named name: FileName, in folder: Folder, for pending: PendingEntry)
    -> Bool
  {
    guard let changes = pending.attributes?.changes(to: found, in: pending.destination.parent.area),
      found.nameCount == 1, !writer.leavesAlone(found, for: pending.attributes?.modified)
    else { return false }
    if let time = changes.modified {
      writer.settingAttributes { try folder.setModified(of: name.raw, to: time) }
    }
    if let traits = pending.attributes?.traits, found.kind == .file {
      return (try? writer.traits.apply(traits, to: folder.openFile(name.raw))) == true
        || changes.modified != nil
    }
    if let permissions = changes.permissions {
      writer.settingAttributes { try folder.openFile(name.raw).setPermissions(permissions) }
    }
    return !changes.isEmpty
  }

  /// Whether `found` is the file that was `seen` under that name. FUSE and FAT may number a file anew at any time.
  private func isStill(_ seen: FileStatus, _ found: FileStatus, named name: FileName, in target: TargetFolder)
    -> Bool
  {
    guard found.kind == seen.kind else { return false }
    guard found.identity != seen.identity else { return true }
    return !target.area.isNative
      && (found.size, found.modified, found.changed) == (seen.size, seen.modified, seen.changed)
      && !writer.inbox.writers.isConfirmed(found, as: name, in: target)
  }

  /// Moves a staged folder into place, or else makes the folder into which its files then go one by one.
  private func name(_ staged: StagedFolder, at destination: EntryDestination) throws -> Outcome {
    let (staging, folder) = (try destination.parent.area.folder(), try cursor.open(destination.parent))
    let name = destination.name
    let isMade =
      try staged.move(from: staging, to: name, in: folder)
      || ignoring(.exists) { try folder.createFolder(name.raw, permissions: staged.permissions) } != nil
    guard try isMade || folder.status(of: name.raw)?.kind == .folder else {
      return Outcome(.failed, reason: "something else has taken its name meanwhile; send it again")
    }
    return Outcome(.saved, name: name)
  }

  /// Applies the conflict policy to what stands there now, which may not be what the stager saw.
  func name(_ item: StagedItem, at destination: EntryDestination) throws -> Outcome {
    let (folder, staging) = (try cursor.open(destination.parent), try item.area.folder())
    let outcome = try writer.changing(folder, of: destination.parent) {
      try replaceOccupant(with: item, from: staging, in: folder, of: destination.parent)
        ?? add(item, from: staging, at: destination, in: folder)
    }
    // Some FUSE file systems give a file the time of its renaming.
    if !item.area.isNative, outcome.status == .saved, let name = outcome.name {
      try? folder.setModified(of: name.raw, to: item.status.modified)
    }
    return outcome
  }

  /// Replaces only the very file that was there before the transfer, so nothing that has arrived is lost.
  private func replaceOccupant(
    with item: StagedItem, from staging: Folder, in folder: Folder, of target: TargetFolder
  ) throws -> Outcome? {
    guard writer.policy == .overwrite, let (name, seen) = item.existing.occupant else { return nil }
    return try writer.inbox.writers.replacing.withLock { _ in
      guard let found = try folder.status(of: name.raw), isStill(seen, found, named: name, in: target),
        !writer.inbox.writers.isConfirmed(found, as: name, in: target)
      else { return nil }
      guard !writer.leavesAlone(found, for: item.status.modified) else { return .newer }
      if writer.features.contains(.backup)
        || (writer.intent == .mirror && found.fingerprint != item.existing.ownStamp)
      {
        try writer.trash.keep(name, of: folder, at: target.savedPath())
      }
      try staging.move(item.key, over: name.raw, in: folder)
      if !target.area.isNative { writer.confirmed.insert(item.status, as: name, in: target) }
      var outcome = Outcome(.saved, name: name)
      outcome.replaced = found.modified > item.status.modified ? .newerCopy : .olderCopy
      return outcome
    }
  }

  /// Takes the first free name, unless the same contents stand under an earlier one.
  private func add(
    _ item: StagedItem, from staging: Folder, at destination: EntryDestination, in folder: Folder
  )
    throws -> Outcome
  {
    let target = destination.parent
    var (counter, isSkipped) = (0, false)
    var series: String?
    while true {
      counter += 1
      if counter == 2, writer.intent == .mirror { return .nameTaken }
      if counter == 2, !isSkipped {
        // Long names are cut, and others folded, to one series. Its next entry begins where the last one ended.
        let key = destination.name.numbered(2).raw.folded
        series = key
        if let last = target.notes.withLock({ $0.lastCounters[key] }),
          try folder.status(of: destination.name.numbered(last).raw) != nil
        {
          counter = last + 1
        }
      }
      guard let name = destination.name(numbered: counter) else { continue }
      if !isSkipped, try move(item, from: staging, to: name, in: folder, of: target) {
        if let series { target.notes.withLock { $0.lastCounters[series] = counter } }
        return Outcome(.saved, name: name)
      }
      switch try writer.occupant(
        of: name, for: destination, kind: item.status.kind, in: folder, isClaiming: false)
      {
      case .none where isSkipped: return .skipped
      case .none, .other, .protected: break
      case .namesake(let found):
        if try isSame(item, in: staging, as: found, named: name, in: folder) {
          return .identical(to: name, found)
        }
        if counter == 1, writer.policy == .skip { isSkipped = true }
      }
    }
  }

  /// Returns false when the name is taken.
  private func move(
    _ item: StagedItem, from staging: Folder, to name: FileName, in folder: Folder, of target: TargetFolder
  ) throws -> Bool {
    func move() throws -> Bool {
      try ignoring(.exists) { try staging.move(item.key, to: name.raw, in: folder) } != nil
    }
    guard !target.area.isNative else { return try move() }
    do {
      return try writer.inbox.writers.replacing.withLock { _ in
        guard try move() else { return false }
        writer.confirmed.insert(item.status, as: name, in: target)
        return true
      }
    } catch let error as SystemError {
      throw (try? item.area.objection(to: name)).map { EntryRefusal(outcome: .unstorable($0)) } ?? error
    }
  }

  /// Compares bytes, for what no chunk list has covered: streams, uploads, and files that came meanwhile.
  private func isSame(
    _ item: StagedItem, in staging: Folder, as found: FileStatus, named name: FileName, in folder: Folder
  ) throws -> Bool {
    guard found.size == item.status.size else { return false }
    if item.existing.areCandidatesRuledOut,
      item.existing.candidates.contains(where: {
        $0.name == name && $0.status.fingerprint == found.fingerprint
      })
    {
      return false
    }
    do {
      if found.kind == .link {
        return try staging.linkTarget(of: item.key) == folder.linkTarget(of: name.raw)
      }
      return try staging.openFile(item.key).hasSameContents(
        as: try folder.openFile(name.raw), size: found.size)
    } catch is SystemError {
      return false
    }
  }
}
