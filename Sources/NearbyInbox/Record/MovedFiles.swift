import NearbyFiles
import NearbySystem

/// Finds the inbox's copy of a file that its sender has moved, within the folders that the offer names. It blocks.
final class MovedFiles {
  private struct OldCopy {
    let folder: RelativePath
    let name: FileName
    let status: FileStatus
    /// Both stamps still match, so only a folder above the file has moved.
    let isUnchanged: Bool
  }

  private let record: StampRecord
  private let writer: InboxWriter
  private let roots: [RelativePath]
  private var cursor: FolderCursor
  private var lastRow: (id: StampRecord.RowID, folder: RelativePath, stamps: [UInt64: Stamp])?

  /// Each identity with its row, in order. It is read when the first file may have moved.
  private lazy var index: [(identity: UInt64, row: StampRecord.RowID)] = {
    var index: [(identity: UInt64, row: StampRecord.RowID)] = []
    for root in roots {
      record.rows(below: root) { id, row in Stamp.read(row: row) { index.append(($2.identity, id)) } }
    }
    index.sort { $0.identity != $1.identity ? $0.identity < $1.identity : $0.row > $1.row }
    return index
  }()

  init(_ record: StampRecord, in writer: InboxWriter, roots: [RelativePath]) {
    (self.record, self.writer, self.roots) = (record, writer, roots)
    cursor = FolderCursor(root: writer.root)
  }

  /// Looks for a file's old copy. It is staged if it is surely the same, and else becomes the one to reuse.
  func stageOldCopy(of arrival: Arrival, _ original: Stamp.Original, survey: inout Survey) -> StagedItem? {
    let isWorthReuse = arrival.size ?? 0 >= InboxLimits.reusableBytes
    // What has its name, size and time is most likely the file itself.
    let isThere = survey.placement.status.map {
      $0.size == arrival.size && $0.modified == arrival.attributes.modified
    }
    // A save under a watch must not cost a look at every stamp.
    let isSave =
      arrival.destination.parent.notes.withLock(\.isListedInPart)
      && (isThere != nil
        || arrival.attributes.modified?.seconds ?? 0 > writer.began.seconds - InboxLimits.freshFileSeconds)
    guard arrival.destination.parent.facts.isNew || isWorthReuse, isThere != true, !isSave,
      let old = oldCopy(of: original)
    else {
      return nil
    }
    if survey.partialSize == nil, let item = stage(old, as: arrival) { return item }
    if isWorthReuse { survey.basis = (old.name, old.folder) }
    return nil
  }

  private func oldCopy(of original: Stamp.Original) -> OldCopy? {
    guard original.identity != 0 else { return nil }
    var (low, high) = (0, index.count)
    while low < high {
      let middle = (low + high) / 2
      if index[middle].identity < original.identity { low = middle + 1 } else { high = middle }
    }
    for place in index[low...].prefix(InboxLimits.formerPlaces) where place.identity == original.identity {
      guard let (folder, stamp) = stamp(of: original, inRow: place.row),
        let status = try? cursor.open(folder).status(of: stamp.name.raw), status.kind == .file,
        !writer.protected.contains(status)
      else { continue }
      let isUnchanged = original.isProven(by: stamp.original) && Stamp.copy(status) == stamp.copy
      return OldCopy(folder: folder, name: stamp.name, status: status, isUnchanged: isUnchanged)
    }
    return nil
  }

  private func stamp(of original: Stamp.Original, inRow id: StampRecord.RowID) -> (RelativePath, Stamp)? {
    if lastRow?.id != id {
      // Another transfer may have given the number to another row.
      guard let row = record.row(id),
        roots.contains(where: { row.folder.components.starts(with: $0.components) })
      else { return nil }
      lastRow = (id, row.folder, Dictionary(row.stamps.map { ($0.original.identity, $0) }) { $1 })
    }
    return lastRow.flatMap { row in row.stamps[original.identity].map { (row.folder, $0) } }
  }

  /// Stages a further name of an old copy, in place of the file's contents. Nil where that cannot be done.
  private func stage(_ old: OldCopy, as arrival: Arrival) -> StagedItem? {
    let (key, area) = (arrival.destination.stagingKey(), arrival.destination.parent.area)
    guard old.isUnchanged, writer.rules.trustsStamps,
      arrival.attributes.changes(to: old.status, in: area).isEmpty,
      let staging = try? area.folder(),
      (try? cursor.open(old.folder).link(old.name.raw, as: key, in: staging)) != nil
    else { return nil }
    guard let status = try? staging.status(of: key), status.isVersion(of: old.status) else {
      area.discard(key)
      return nil
    }
    return StagedItem(key: key, area: area, status: status)
  }
}
