import NearbyFiles
import NearbySystem

/// Finds the names that only the inbox has in the folders that a mirror lists whole, or that a watch says it has
/// lost, as the entries go by.
struct ExtraFinder {
  /// A folder that has such names, or unfinished data.
  struct Find: Sendable {
    let target: TargetFolder
    /// The index of its entry.
    let index: Int
    /// Nil when it cannot be listed.
    let names: [FileName]?
    let holdsPartials: Bool
  }

  private struct Level {
    let target: TargetFolder
    let entry: Entry
    /// Whether two spellings may be one name there.
    let folds: Bool
    /// Digests of the names that were sent. If two names share one, an extra stays.
    var sent: [UInt64] = []
    /// Where its files were matched as a whole, the names that it has besides.
    let otherNames: [BytePath]?

    func key(of name: BytePath) -> UInt64 {
      folds ? UInt64(truncatingIfNeeded: name.folded.hashValue) : NameDigest(name.bytes).low
    }
  }

  private(set) var finds: [Find] = []
  private var cursor: FolderCursor
  /// The folders around the last entry that are listed whole and were there before.
  private var levels: [Level] = []

  init(root: Folder) { cursor = FolderCursor(root: root) }

  /// Takes each entry, before it is staged.
  mutating func note(_ entry: Entry) {
    leave(to: entry.depth)
    guard let last = levels.indices.last, levels[last].entry.depth == entry.depth - 1 else { return }
    let key = levels[last].key(of: entry.name.raw)
    levels[last].sent.append(key)
  }

  /// Takes the folder of the last entry.
  mutating func enter(_ target: TargetFolder, of entry: Entry, holding files: HeldFiles?) {
    guard entry.isListedWhole || entry.lostNames?.isEmpty == false, !target.facts.isNew,
      target.facts.absence == nil
    else { return }
    target.notes.withLock { $0.isListedWhole = true }
    levels.append(
      Level(
        target: target, entry: entry, folds: (try? cursor.open(target).keepsNamesApart) != true,
        otherNames: files?.otherNames))
  }

  /// Ends the folders from `depth` down.
  mutating func leave(to depth: Int) {
    while let level = levels.last, level.entry.depth >= depth {
      levels.removeLast()
      // An empty source is an error, whatever the sender makes of it.
      if level.entry.depth == 0, level.entry.isListedWhole, level.sent.isEmpty, level.otherNames == nil {
        continue
      }
      let unsent = try? unsentNames(in: level)
      let find = Find(
        target: level.target, index: level.entry.index,
        names: unsent?.sorted().compactMap { try? FileName(bytes: $0.bytes) },
        holdsPartials: unsent?.contains(FileName.partialFolder) == true)
      if find.names != [] || find.holdsPartials { finds.append(find) }
    }
  }

  private mutating func unsentNames(in level: Level) throws -> [BytePath] {
    var sent = Set(level.sent)
    sent.subtract(level.target.notes.withLock { $0.foldersInTheWay }.map { level.key(of: $0.raw) })
    let folder = try cursor.open(level.target)
    guard let lost = level.entry.lostNames.map({ Set($0.map(\.raw)) }) else {
      return try (level.otherNames ?? folder.names()).filter { !sent.contains(level.key(of: $0)) }
    }
    // Where names fold, a lost one may find a file that the sender still has under another spelling.
    let present =
      try level.folds
      ? folder.names().filter(lost.contains) : lost.filter { try folder.status(of: $0) != nil }.sorted()
    return present.filter { !sent.contains(level.key(of: $0)) }
  }
}
