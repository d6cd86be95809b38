import NearbyFiles
import NearbySystem

/// Tells the record and the stamps of what a batch has saved and found. It blocks.
struct Recorder {
  private let writer: InboxWriter
  private let record: FileRecord

  /// Nil where the transfer is not recorded.
  init?(_ writer: InboxWriter) {
    guard writer.rules.isRecorded, let record = writer.fileRecord else { return nil }
    (self.writer, self.record) = (writer, record)
  }

  /// Notes the files that are about to replace others. After a crash, they must not look like the receiver's edits.
  func announce(_ entries: [PendingEntry]) {
    var versions = ByFolder<FileRecord.Version>()
    for pending in entries {
      guard let item = pending.stagedItem, let placement = pending.survey?.placement,
        case .replace = placement.fate
      else { continue }
      versions.append(FileRecord.Version(name: placement.name, status: item.status), in: pending.target)
    }
    record.add(versions.folders, areMoved: false, at: nil)
  }

  /// Takes a batch that is flushed. Its files had their names at `named`, so a later change is somebody else's.
  func record(_ held: [(pending: PendingEntry, holding: Holding)], named: Timestamp) {
    var (versions, stamps) = (ByFolder<FileRecord.Version>(), ByFolder<Stamp>())
    var cursor = FolderCursor(root: writer.root)
    let makesStamps = writer.stamps != nil && writer.inbox.options.flushes
    var made: [RelativePath] = []
    for (pending, holding) in held {
      if holding.status == nil { made.append(pending.target.savedPath(of: holding.name)) }
      guard let status = holding.status, status.kind != .folder else { continue }
      let (target, name) = (pending.target, holding.name)
      var version = FileRecord.Version(name: name, status: status)
      if !target.facts.isNew { version.outdates = holding.isFound ? .thisSenders : .everyones }
      if holding.isFound, let found = pending.survey?.placement, found.name == name, found.since != 0 {
        version.since = found.since
      }
      versions.append(version, in: target)
      guard makesStamps, let original = pending.original, holding.isProven, target.hasStamps,
        name == pending.arrival.destination.name, let found = try? cursor.open(target).status(of: name.raw),
        found.isVersion(of: status), found.changed <= (holding.isFound ? status.changed : named)
      else { continue }
      stamps.append(Stamp(name: name, copy: Stamp.copy(found), original: original), in: target)
    }
    record.add(madeFolders: made, at: named)
    record.add(versions.folders, areMoved: writer.rules.isMove, at: named)
    writer.stamps?.add(stamps.folders)
  }
}

private struct ByFolder<Element> {
  private(set) var folders: [(RelativePath, [Element])] = []
  private var places: [ObjectIdentifier: Int] = [:]

  mutating func append(_ element: Element, in target: TargetFolder) {
    let place = places[ObjectIdentifier(target)] ?? folders.count
    if place == folders.count {
      places[ObjectIdentifier(target)] = place
      folders.append((target.savedPath(), []))
    }
    folders[place].1.append(element)
  }
}
