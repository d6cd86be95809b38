import NearbySystem

/// Gives staged files their final names, a group at a time: flush the data, rename, flush the names.
///
/// In that order a crash leaves the old state or the new under each name, never a part of a file.
package final class Publisher {
  private let writer: InboxWriter
  private var cursor: FolderCursor
  private lazy var flusher: Flusher = Flusher(writer)

  package init(_ writer: InboxWriter) {
    self.writer = writer
    cursor = FolderCursor(root: writer.root)
  }

  /// Returns an outcome for each entry. Those that are whole are on the disk, if the inbox flushes.
  ///
  /// - Throws: A `NearbyError` when the disk fails. Nothing of the group may then be confirmed.
  package func publish(_ pendingEntries: [PendingEntry]) throws -> [Outcome] {
    let staged = pendingEntries.compactMap(\.stagedItem)
    try flusher.flushData(of: staged)
    writer.confirmed.insert(staged.map(\.status))
    let outcomes = try pendingEntries.map(publish)
    try flusher.flushNames(of: zip(pendingEntries, outcomes).filter(\.1.status.isWhole))
    return outcomes
  }

  private func publish(_ pending: PendingEntry) throws -> Outcome {
    var outcome: Outcome
    do {
      switch pending.state {
      case .decided(let decided): outcome = decided
      case .stagedFolder(let stagedFolder): outcome = try name(stagedFolder, at: pending.destination)
      case .staged(let item) where item.stagedFolder?.isMoved == true:
        return Outcome(.saved, name: pending.destination.name)
      case .staged(let item): outcome = try name(item, at: pending.destination)
      }
      if try !holdsMatch(of: outcome, in: pending.destination.parent) {
        outcome = Outcome(.failed, reason: "the receiver's copy changed meanwhile; send it again")
      }
    } catch {
      outcome = try writer.outcome(of: error)
    }
    if let item = pending.stagedItem, outcome.status != .saved { writer.staging.discard(item.key) }
    return outcome
  }

  /// A file that was found identical is the only copy too. Checks that it is still there, and counts it as confirmed.
  private func holdsMatch(of outcome: Outcome, in target: TargetFolder) throws -> Bool {
    guard let match = outcome.match, let name = outcome.name, match.kind != .folder, writer.intent != .check
    else { return true }
    return try writer.inbox.writers.replacing.withLock { _ in
      guard let found = try cursor.open(target.savedPath).status(of: name.raw),
        (found.identity, found.size, found.modified) == (match.identity, match.size, match.modified)
      else { return false }
      writer.confirmed.insert([found])
      return true
    }
  }

  /// Moves a staged folder into place, or else makes the folder into which its files then go one by one.
  private func name(_ stagedFolder: StagedFolder, at destination: EntryDestination) throws -> Outcome {
    let (staging, folder) = (try writer.staging.folder(), try cursor.open(destination.parent.savedPath))
    let isMade =
      try stagedFolder.move(from: staging, to: destination.name, in: folder)
      || ignoring(.exists) {
        try folder.createFolder(destination.name.raw, permissions: stagedFolder.permissions)
      } != nil
    guard try isMade || folder.status(of: destination.name.raw)?.kind == .folder else {
      return Outcome(.failed, reason: "something else has taken its name meanwhile; send it again")
    }
    return Outcome(.saved, name: destination.name)
  }

  /// Applies the conflict policy to what stands there now, which may not be what the stager saw.
  private func name(_ item: StagedItem, at destination: EntryDestination) throws -> Outcome {
    let folder = try cursor.open(destination.parent.savedPath)
    return try writer.changing(folder, of: destination.parent) { try name(item, at: destination, in: folder) }
  }

  private func name(_ item: StagedItem, at destination: EntryDestination, in folder: Folder) throws -> Outcome
  {
    let staging = try writer.staging.folder()
    if writer.policy == .overwrite, try replace(destination.name, in: folder, with: item, from: staging) {
      return Outcome(.saved, name: destination.name)
    }
    var isSkipped = false
    for name in destination.names() {
      if !isSkipped,
        try ignoring(.exists, from: { try staging.move(item.key, to: name.raw, in: folder) }) != nil
      {
        return Outcome(.saved, name: name)
      }
      guard let found = try folder.status(of: name.raw) else {
        if isSkipped { return .skipped }
        continue
      }
      guard found.kind == item.status.kind else { continue }
      if try isSame(item, in: staging, as: found, named: name, in: folder) {
        return .identical(to: name, found)
      }
      if name == destination.name, writer.policy == .skip { isSkipped = true }
    }
    preconditionFailure("the names have no end")
  }

  /// Replaces only the very file that was there before the transfer, so nothing that has arrived is lost.
  private func replace(_ name: FileName, in folder: Folder, with item: StagedItem, from staging: Folder)
    throws -> Bool
  {
    guard let occupant = item.existing.occupant else { return false }
    let writers = writer.inbox.writers
    return try writers.replacing.withLock { _ in
      guard let found = try folder.status(of: name.raw), found.identity == occupant.identity,
        found.kind == occupant.kind,
        !writers.isConfirmed(found)
      else { return false }
      try staging.move(item.key, over: name.raw, in: folder)
      return true
    }
  }

  /// Compares bytes, for what no chunk list has covered: streams, uploads, and files that came meanwhile.
  private func isSame(
    _ item: StagedItem, in staging: Folder, as found: FileStatus, named name: FileName, in folder: Folder
  ) throws -> Bool {
    guard found.size == item.status.size else { return false }
    if item.existing.areCandidatesRuledOut,
      item.existing.candidates.contains(where: { $0.status.stamp == found.stamp })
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
