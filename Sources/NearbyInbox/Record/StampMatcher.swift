import NearbyFiles
import NearbySystem

/// Holds announced files against their stamps, with one query for each folder and one `stat` for each file. It blocks.
final class StampMatcher {
  private struct Level {
    let target: TargetFolder
    /// The sender's halves, by the receiver's.
    var originals: [UInt64: Stamp.Original] = [:]
    var rows: [[UInt8]] = []
    /// The latest stamp of each name, once some file has matched none.
    var latest: [FileName: Stamp]?
    var fileCount: Int = 0
  }

  private let record: StampRecord
  private let writer: InboxWriter
  private var cursor: FolderCursor
  /// The base, then the folders around the last entry.
  private var levels: [Level] = []
  private var untidyFolders: [RelativePath] = []

  init(_ record: StampRecord, in writer: InboxWriter, base: TargetFolder) {
    (self.record, self.writer) = (record, writer)
    cursor = FolderCursor(root: writer.root)
    enter(base, depth: -1)
  }

  /// Reads a folder's stamps, and returns whether it holds any at any depth. If so, it has been flushed.
  ///
  /// - Parameter isMatched: Whether they have settled all of its files already.
  @discardableResult
  func enter(_ target: TargetFolder, depth: Int, isMatched: Bool = false) -> Bool {
    leave(to: depth + 1)
    var level = Level(target: target)
    defer { levels.append(level) }
    guard target.hasStamps, !target.facts.isNew else { return false }
    guard !isMatched else { return true }
    let path = target.savedPath()
    // What a watch sends of a folder has changed, so no stamp would match.
    guard !target.notes.withLock(\.isListedInPart) else { return record.hasRows(below: path) }
    record.rows(of: path) { level.rows.append($1) }
    level.originals = Stamp.originals(inRows: level.rows)
    return level.rows.count > 0 || record.hasRows(below: path)
  }

  /// Nil if neither end has changed, and the file is confirmed.
  func evidence(on entry: Entry, _ original: Stamp.Original, at destination: EntryDestination)
    -> StampEvidence?
  {
    let (depth, target) = (entry.depth, destination.parent)
    levels[depth].fileCount += 1
    guard !levels[depth].originals.isEmpty, let status = try? cursor.open(target).status(of: entry.name.raw)
    else { return StampEvidence() }
    let copy = Stamp.copy(status)
    guard let earlier = levels[depth].originals[copy] else {
      if levels[depth].latest == nil {
        levels[depth].latest = Dictionary(levels[depth].rows.flatMap(Stamp.all).map { ($0.name, $0) }) { $1 }
      }
      let stamp = levels[depth].latest?[entry.name]
      return StampEvidence(
        copy: stamp?.copy, isOriginalUnchanged: stamp.map { original.isProven(by: $0.original) } == true)
    }
    guard original.isProven(by: earlier), writer.rules.trustsStamps,
      entry.attributes.changes(to: status, in: target.area).isEmpty, destination.obstacle() == nil,
      !writer.protected.contains(status)
    else { return StampEvidence(copy: copy) }
    writer.confirmed.insert(status, as: entry.name, in: target)
    return nil
  }

  /// Writes anew the folders that have gathered many rows, with the stamps that still match a file.
  func finish() {
    leave(to: 0)
    for path in untidyFolders {
      guard let folder = try? cursor.open(path) else { continue }
      var (rows, live): ([StampRecord.RowID], [UInt64: Stamp]) = ([], [:])
      record.rows(of: path) { id, row in
        rows.append(id)
        for stamp in Stamp.all(inRow: row)
        where (try? folder.status(of: stamp.name.raw)).map(Stamp.copy) == stamp.copy {
          live[stamp.copy] = stamp
        }
      }
      record.add([(path, Array(live.values))], replacing: rows)
    }
  }

  private func leave(to count: Int) {
    while levels.count > count, let level = levels.popLast() {
      // A first transfer writes a row for each batch.
      if level.rows.count > level.fileCount / InboxLimits.batchFiles + InboxLimits.spareStampRows {
        untidyFolders.append(level.target.savedPath())
      }
    }
  }
}

/// What a file's stamp has to say, when it does not settle the file.
struct StampEvidence: Sendable {
  /// The receiver's half. Nil if it has no stamp.
  var copy: UInt64?
  var isOriginalUnchanged: Bool = false

  var withOriginalChanged: StampEvidence { StampEvidence(copy: copy) }

  func on(_ status: FileStatus) -> Provenance.Evidence {
    guard let copy else { return .none }
    return copy == Stamp.copy(status) ? .copyUnchanged : isOriginalUnchanged ? .onlyCopyTouched : .copyTouched
  }
}

extension TargetFolder {
  /// Whether its files get stamps: inodes last there, and the sender knows its path without being told.
  var hasStamps: Bool { area.isNative && !facts.isOnOtherDevice && facts.absence == nil && !isRenamed }
}
