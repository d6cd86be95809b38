import NearbySystem

/// What stamps spare an update or a mirror: reading files that have not changed, and receiving those that have moved.
final class StampShortcuts {
  let matcher: StampMatcher

  private let moved: MovedFiles
  private let stager: EntryStager
  private let reporter: Reporter
  /// Unchanged files of which the sender has not been told.
  private var untold: Range<Int> = 0..<0

  /// Nil for a transfer without stamps.
  init?(for offer: Offer, stager: EntryStager, base: TargetFolder, reporter: Reporter) {
    guard let record = stager.writer.stamps else { return nil }
    (self.stager, self.reporter) = (stager, reporter)
    matcher = StampMatcher(record, in: stager.writer, base: base)
    moved = MovedFiles(record, in: stager.writer, roots: offer.names.map { base.savedPath(of: $0) })
  }

  /// Gives an unchanged file its result. Files that follow each other share one message.
  func settleUnchanged(_ entry: Entry, at destination: EntryDestination, answers: inout MessageBlock) {
    if entry.index != untold.upperBound || untold.count == TransferLimits.batchEntries { tell(in: &answers) }
    untold = (untold.isEmpty ? entry.index : untold.lowerBound)..<entry.index + 1
    if stager.writer.inbox.options.namesUnchangedFiles || entry.depth == 0 {
      let result = FileResult(
        path: destination.sentPath, status: .identical, savedAs: destination.parent.savedPath(of: entry.name))
      reporter.report(result, at: entry.index, size: entry.size)
    } else {
      reporter.countUnchanged(at: entry.index, size: entry.size)
    }
    reporter.endFile(rest: entry.size, isReused: true)
  }

  func tell(in answers: inout MessageBlock) {
    if !untold.isEmpty { answers.append(ReceiverMessage.unchanged(exchange(&untold, with: 0..<0))) }
  }

  /// Looks for a file's old copy. It is staged if it is surely the same, and else becomes the one to reuse.
  func stageOldCopy(
    of entry: Entry, _ original: Stamp.Original, at destination: EntryDestination,
    existing: inout ExistingCopies
  ) -> StagedItem? {
    let isWorthReuse = entry.size >= ChunkBoundaryFinder.smallestChunk
    // What has its name, size and time is most likely the file itself.
    let isThere = existing.occupant.map {
      ($0.status.size, $0.status.modified) == (entry.size, entry.attributes.modified)
    }
    guard destination.parent.facts.isNew || isWorthReuse, isThere != true,
      let old = moved.oldCopy(of: original)
    else { return nil }
    if let item = stager.stage(old, as: destination, attributes: entry.attributes, existing: existing) {
      return item
    }
    if isWorthReuse { (existing.basis, existing.basisFolder) = (old.name, old.folder) }
    return nil
  }
}
