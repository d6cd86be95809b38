import NearbySystem

/// Gives staged files their final names, a group at a time: flush the data, rename, flush the names.
///
/// In that order a crash leaves the old state or the new under each name, never a part of a file.
package final class Publisher {
  private let delivery: Delivery
  private var cursor: FolderCursor
  private lazy var flusher: Flusher = Flusher(delivery)

  package init(_ delivery: Delivery) {
    self.delivery = delivery
    cursor = FolderCursor(root: delivery.root)
  }

  /// Returns an outcome for each arrival. Those that are whole are on the disk, if the inbox flushes.
  ///
  /// - Throws: A `NearbyError` when the disk fails. Nothing of the group may then be confirmed.
  package func publish(_ arrivals: [Arrival]) throws -> [Outcome] {
    let staged = arrivals.compactMap(\.stagedItem)
    try flusher.flushData(of: staged)
    delivery.shield.cover(staged.map(\.status))
    let outcomes = try arrivals.map(publish)
    try flusher.flushNames(of: zip(arrivals, outcomes).filter(\.1.status.isWhole))
    return outcomes
  }

  private func publish(_ arrival: Arrival) throws -> Outcome {
    var outcome: Outcome
    do {
      switch arrival.state {
      case .decided(let decided): outcome = decided
      case .crated(let crate): outcome = try name(crate, at: arrival.slot)
      case .staged(let item) where item.crate?.isMoved == true:
        return Outcome(.saved, name: arrival.slot.name)
      case .staged(let item): outcome = try name(item, at: arrival.slot)
      }
      if try !holdsTwin(of: outcome, in: arrival.slot.place) {
        outcome = Outcome(.failed, reason: "the receiver's copy changed meanwhile; send it again")
      }
    } catch {
      outcome = try delivery.outcome(of: error)
    }
    if let item = arrival.stagedItem, outcome.status != .saved { delivery.staging.discard(item.key) }
    return outcome
  }

  /// A file that was found identical is the only copy too. Checks that it is still there, and shields it.
  private func holdsTwin(of outcome: Outcome, in place: Place) throws -> Bool {
    guard let twin = outcome.twin, let name = outcome.name, twin.kind != .folder, delivery.intent != .check
    else { return true }
    return try delivery.inbox.deliveries.replacing.withLock { _ in
      guard let found = try cursor.open(place.savedPath).status(of: name.raw),
        (found.identity, found.size, found.modified) == (twin.identity, twin.size, twin.modified)
      else { return false }
      delivery.shield.cover([found])
      return true
    }
  }

  /// Moves a crate into place, or else makes the folder into which its files then go one by one.
  private func name(_ crate: Crate, at slot: Slot) throws -> Outcome {
    let (staging, folder) = (try delivery.staging.folder(), try cursor.open(slot.place.savedPath))
    let isMade =
      try crate.move(from: staging, to: slot.name, in: folder)
      || ignoring(.exists) { try folder.createFolder(slot.name.raw, permissions: crate.permissions) } != nil
    guard try isMade || folder.status(of: slot.name.raw)?.kind == .folder else {
      return Outcome(.failed, reason: "something else has taken its name meanwhile; send it again")
    }
    return Outcome(.saved, name: slot.name)
  }

  /// Applies the conflict policy to what stands there now, which may not be what the survey saw.
  private func name(_ item: StagedItem, at slot: Slot) throws -> Outcome {
    let folder = try cursor.open(slot.place.savedPath)
    return try delivery.changing(folder, of: slot.place) { try name(item, at: slot, in: folder) }
  }

  private func name(_ item: StagedItem, at slot: Slot, in folder: Folder) throws -> Outcome {
    let staging = try delivery.staging.folder()
    if delivery.policy == .overwrite, try replace(slot.name, in: folder, with: item, from: staging) {
      return Outcome(.saved, name: slot.name)
    }
    var isSkipped = false
    for name in slot.names() {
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
      if name == slot.name, delivery.policy == .skip { isSkipped = true }
    }
    preconditionFailure("the names have no end")
  }

  /// Replaces only the very file that was there before the transfer, so nothing that has arrived is lost.
  private func replace(_ name: FileName, in folder: Folder, with item: StagedItem, from staging: Folder)
    throws -> Bool
  {
    guard let rival = item.survey.rival else { return false }
    let deliveries = delivery.inbox.deliveries
    return try deliveries.replacing.withLock { _ in
      guard let found = try folder.status(of: name.raw), found.identity == rival.identity,
        found.kind == rival.kind,
        !deliveries.isShielded(found)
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
    if item.survey.areTwinsRuledOut, item.survey.twins.contains(where: { $0.status.stamp == found.stamp }) {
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
