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
    let staged = arrivals.compactMap { if case .staged(let item) = $0.state { item } else { nil } }
    try flusher.flushData(of: staged)
    delivery.inbox.deliveries.protect(staged.map(\.status.identity.inode), for: delivery.ticket)
    let outcomes = try arrivals.map { arrival in
      switch arrival.state {
      case .decided(let outcome): outcome
      case .staged(let item): try publish(item, at: arrival.slot)
      }
    }
    try flusher.flushNames(of: zip(arrivals, outcomes).filter(\.1.status.isWhole))
    return outcomes
  }

  private func publish(_ item: StagedItem, at slot: Slot) throws -> Outcome {
    let outcome: Outcome
    do {
      outcome = try name(item, at: slot)
    } catch {
      outcome = try delivery.outcome(of: error)
    }
    if outcome.status != .saved { delivery.staging.discard(item.key) }
    return outcome
  }

  /// Applies the conflict policy to what stands there now, which may not be what the survey saw.
  private func name(_ item: StagedItem, at slot: Slot) throws -> Outcome {
    let staging = try delivery.staging.folder()
    let folder = try cursor.open(slot.place.savedPath)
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
      if isSame(item, in: staging, as: found, named: name, in: folder) { return .identical(to: name, found) }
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
    return try deliveries.whileReplacing {
      guard let found = try folder.status(of: name.raw), found.identity == rival.identity,
        found.kind == rival.kind,
        !deliveries.isProtected(found)
      else { return false }
      try staging.move(item.key, over: name.raw, in: folder)
      return true
    }
  }

  /// Compares bytes, for what no chunk list has covered: streams, uploads, and files that came meanwhile.
  private func isSame(
    _ item: StagedItem, in staging: Folder, as found: FileStatus, named name: FileName, in folder: Folder
  ) -> Bool {
    guard found.size == item.status.size else { return false }
    if item.survey.areTwinsRuledOut, item.survey.twins.contains(where: { $0.status.stamp == found.stamp }) {
      return false
    }
    do {
      if found.kind == .link {
        return try staging.linkTarget(of: item.key) == folder.linkTarget(of: name.raw)
      }
      return try staging.openFile(item.key).hasSameContents(as: try folder.openFile(name.raw))
    } catch {
      return false
    }
  }
}
