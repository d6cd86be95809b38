import NearbyFiles
import NearbySQLite
import NearbySystem

/// The stamps of what one sender has put in one inbox, in rows that each hold many files of one folder.
///
/// Each row has a digest, so a damaged one costs a read. All of it blocks.
struct StampRecord: Sendable {
  typealias RowID = Int64

  private let file: RecordFile
  /// Stands for the sender and the inbox.
  private let scope: Database.Value
  private let inbox: BytePath

  init(in file: RecordFile, owner: String, inbox: BytePath) {
    (self.file, scope) = (file, .bits(NameDigest(owner.utf8 + [0] + inbox.bytes).low))
    self.inbox = inbox
  }

  /// Passes the rows of one folder to `visit`, oldest first.
  func rows(of folder: RelativePath, _ visit: (RowID, [UInt8]) -> Void) {
    file.using {
      try $0.run(
        "SELECT id, files FROM stamps WHERE scope = ? AND folder = ? ORDER BY id", [scope, Self.key(folder)]
      ) {
        visit($0.integer(0), $0.blob(1) ?? [])
      }
    }
  }

  /// The sender's halves of one folder's stamps, by the receiver's.
  func originals(in folder: RelativePath) -> [UInt64: Stamp.Original] {
    var rows: [[UInt8]] = []
    self.rows(of: folder) { rows.append($1) }
    return Stamp.originals(inRows: rows)
  }

  /// Passes the rows of a folder and of all below it to `visit`.
  func rows(below folder: RelativePath, _ visit: (RowID, [UInt8]) -> Void) {
    file.using {
      try $0.run("SELECT id, files FROM stamps WHERE \(Self.within)", bounds(of: folder)) {
        visit($0.integer(0), $0.blob(1) ?? [])
      }
    }
  }

  /// The folders that have rows: this one, and those below it.
  func folders(below folder: RelativePath) -> [RelativePath] {
    var keys: [[UInt8]] = []
    file.using {
      try $0.run("SELECT DISTINCT folder FROM stamps WHERE \(Self.within)", bounds(of: folder)) {
        keys.append($0.blob(0) ?? [])
      }
    }
    return keys.compactMap(Self.folder)
  }

  func hasRows(below folder: RelativePath) -> Bool {
    file.using { try $0.integer("SELECT 1 FROM stamps WHERE \(Self.within) LIMIT 1", bounds(of: folder)) }
      == 1
  }

  func row(_ id: RowID) -> (folder: RelativePath, stamps: [Stamp])? {
    var found: (RelativePath, [Stamp])?
    file.using {
      try $0.run("SELECT folder, files FROM stamps WHERE scope = ? AND id = ?", [scope, .integer(id)]) {
        row in
        found = Self.folder(row.blob(0) ?? []).map { ($0, Stamp.all(inRow: row.blob(1) ?? [])) }
      }
    }
    return found
  }

  /// Adds stamps to folders, in place of the rows `outdated`.
  func add(_ folders: [(path: RelativePath, stamps: [Stamp])], replacing outdated: [RowID] = []) {
    guard !folders.isEmpty else { return }
    file.changing { database in
      try register(in: database)
      for id in outdated {
        try database.run("DELETE FROM stamps WHERE scope = ? AND id = ?", [scope, .integer(id)])
      }
      for (path, stamps) in folders {
        for start in stride(from: 0, to: stamps.count, by: InboxLimits.stampsPerRow) {
          let row = Stamp.row(of: stamps[start...].prefix(InboxLimits.stampsPerRow))
          try database.run(
            "INSERT INTO stamps (scope, folder, files) VALUES (?, ?, ?)",
            [scope, Self.key(path), .blob(row)])
        }
      }
    }
  }

  func forget(allIn folder: RelativePath) {
    file.using { try $0.run("DELETE FROM stamps WHERE \(Self.within)", bounds(of: folder)) }
  }

  /// Converts a file of version 0, once for each sender and inbox: what its stamps still match is noted as the sender's.
  func noteStampedFiles(in record: FileRecord, below root: Folder) {
    var ids: [RowID] = []
    file.using { database in
      guard try database.integer("SELECT count(*) FROM scopes WHERE scope = ?", [scope]) == 0 else { return }
      try database.run("SELECT id FROM stamps WHERE scope = ?", [scope]) { ids.append($0.integer(0)) }
    }
    var cursor = FolderCursor(root: root)
    for id in ids {
      guard let (path, stamps) = row(id), let folder = try? cursor.open(path) else { continue }
      let versions = stamps.compactMap { stamp -> FileRecord.Version? in
        guard let status = try? folder.status(of: stamp.name.raw), Stamp.copy(status) == stamp.copy else {
          return nil
        }
        return FileRecord.Version(name: stamp.name, status: status, since: status.changed.milliseconds)
      }
      record.add([(path, versions)], areMoved: false, at: .now)
    }
    if !ids.isEmpty { file.using(register) }
  }

  /// Forgets every sender's stamps of the folders that are gone from an inbox, but for those on disks that are `away`.
  static func prune(in file: RecordFile, inbox: BytePath, besides away: Set<RelativePath>) {
    var folders: [(scope: Int64, key: BytePath)] = []
    file.using {
      try $0.run(
        "SELECT DISTINCT scope, folder FROM stamps WHERE scope IN (SELECT scope FROM scopes WHERE inbox = ?)",
        [.blob(inbox.bytes)]
      ) { folders.append(($0.integer(0), BytePath($0.blob(1) ?? []))) }
    }
    let gone = folders.filter { _, key in
      !Task.isCancelled && !away.contains { $0.raw.holds(key) } && inbox.appending(key).isGone
    }
    file.changing { database in
      for (scope, key) in gone {
        try database.run(
          "DELETE FROM stamps WHERE scope = ? AND folder = ?", [.integer(scope), .blob(key.bytes)])
      }
    }
  }

  private func register(in database: Database) throws {
    try database.run("INSERT OR IGNORE INTO scopes VALUES (?, ?)", [scope, .blob(inbox.bytes)])
  }

  private static let within: String = "scope = ? AND folder >= ? AND folder < ?"

  private static func key(_ folder: RelativePath) -> Database.Value {
    Database.Value.bounds(of: folder.bytes)[0]
  }

  private static func folder(_ key: [UInt8]) -> RelativePath? {
    key.count <= 1 ? .top : try? RelativePath(bytes: key.dropLast())
  }

  private func bounds(of folder: RelativePath) -> [Database.Value] {
    [scope] + Database.Value.bounds(of: folder.bytes)
  }
}
