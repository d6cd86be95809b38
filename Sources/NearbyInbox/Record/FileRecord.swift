import NearbyFiles
import NearbySQLite
import NearbySystem

/// Whose each file is: the size and time with which a sender's transfer saved or found it. It blocks.
///
/// It goes by absolute paths, so it holds whichever inbox a folder is reached from. A folder that a transfer has made
/// is noted under the empty name in itself.
struct FileRecord {
  /// A file as a transfer leaves it.
  struct Version {
    let name: FileName
    let status: FileStatus
    /// Whose notes on other versions under that name are outdated.
    var outdates: Outdated = .nobodys
    /// Since when it has stood there, in milliseconds, if that was before the transfer.
    var since: Int64?
  }

  enum Outdated { case nobodys, thisSenders, everyones }

  static let schema: [String] = [
    "CREATE TABLE IF NOT EXISTS folders (id INTEGER PRIMARY KEY, path BLOB UNIQUE)",
    "CREATE TABLE IF NOT EXISTS files (folder INTEGER, name BLOB, size INTEGER, modified INTEGER, sender INTEGER, "
      + "is_moved INTEGER, since INTEGER, PRIMARY KEY (folder, name, size, modified, sender)) WITHOUT ROWID",
  ]

  private let file: RecordFile
  private let inbox: BytePath
  private let sender: Int64

  init(in file: RecordFile, inbox: BytePath, sender: String) {
    (self.file, self.inbox) = (file, inbox)
    self.sender = Int64(bitPattern: NameDigest(Array(sender.utf8)).low)
  }

  func notes(on name: FileName, in folder: RelativePath) -> [Provenance.Note] {
    notes(inFolder: BytePath(absolute(folder)), named: name.raw)[name.raw] ?? []
  }

  /// The notes on one name in a folder, or on all, by name. The folder's path is absolute.
  func notes(inFolder folder: BytePath, named name: BytePath?) -> [BytePath: [Provenance.Note]] {
    var notes: [BytePath: [Provenance.Note]] = [:]
    file.using {
      try $0.run(
        "SELECT size, modified, sender, is_moved, since, name FROM files "
          + "WHERE folder = (SELECT id FROM folders WHERE path = ?)" + (name == nil ? "" : " AND name = ?"),
        [.blob((folder == "/" ? [] : folder.bytes) + [BytePath.separator])]
          + (name.map { [.blob($0.bytes)] } ?? [])
      ) { row in
        notes[BytePath(row.blob(5) ?? []), default: []].append(
          Provenance.Note(
            size: UInt64(bitPattern: row.integer(0)), modified: UInt64(bitPattern: row.integer(1)),
            isOfThisSender: row.integer(2) == sender, isMoved: row.integer(3) != 0, since: row.integer(4)))
      }
    }
    return notes
  }

  func add(madeFolders paths: [RelativePath], at time: Timestamp) {
    guard !paths.isEmpty else { return }
    file.changing { database in
      for path in paths {
        try database.run(
          "INSERT OR REPLACE INTO files VALUES (?, x'', 0, 0, ?, 0, ?)",
          [.integer(try id(of: path, in: database)), .integer(sender), .integer(time.milliseconds)])
      }
    }
  }

  /// Notes files. Without a time, they are only about to be saved.
  func add(_ folders: [(path: RelativePath, versions: [Version])], areMoved: Bool, at time: Timestamp?) {
    guard !folders.isEmpty else { return }
    file.changing { database in
      for (path, versions) in folders {
        let folder = try id(of: path, in: database)
        for version in versions {
          let values: [Database.Value] = [
            .integer(folder), .blob(version.name.bytes), .bits(version.status.size),
            .bits(version.status.modified.wrappingNanoseconds), .integer(sender),
          ]
          if version.outdates != .nobodys {
            try database.run(Self.outdating, values + [.integer(version.outdates == .everyones ? 1 : 0)])
          }
          try database.run(
            Self.noting,
            values + [.integer(areMoved ? 1 : 0), .integer(version.since ?? time?.milliseconds ?? 0)])
        }
      }
    }
  }

  func forget(_ name: FileName, in folder: RelativePath) {
    file.using {
      try $0.run(
        "DELETE FROM files WHERE folder = (SELECT id FROM folders WHERE path = ?) AND name = ?",
        [key(folder), .blob(name.bytes)])
    }
  }

  /// Has the notes on all in a folder follow it into the trash. Both paths are absolute.
  static func move(folder: BytePath, to location: BytePath, in database: Database) throws {
    try database.run(
      "UPDATE OR REPLACE folders SET path = CAST(?3 || substr(path, ?4) AS BLOB) WHERE path >= ?1 AND path < ?2",
      Database.Value.bounds(of: folder.bytes) + [
        .blob(location.bytes), .integer(Int64(folder.bytes.count + 1)),
      ])
  }

  /// Forgets the names below the inbox that are gone, unless they lie on one of the disks that are `away`.
  func prune(besides away: Set<RelativePath>) {
    var folders: [(id: Int64, path: BytePath)] = []
    file.using {
      try $0.run(
        "SELECT id, path FROM folders WHERE path >= ? AND path < ?", Database.Value.bounds(of: absolute(.top))
      ) {
        folders.append(($0.integer(0), BytePath($0.blob(1) ?? [])))
      }
    }
    for (id, path) in folders
    where !Task.isCancelled && !away.contains(where: { BytePath(absolute($0)).holds(path) }) {
      var names: [BytePath] = []
      file.using {
        try $0.run("SELECT DISTINCT name FROM files WHERE folder = ?", [.integer(id)]) {
          names.append(BytePath($0.blob(0) ?? []))
        }
      }
      let gone = names.filter { path.appending($0).isGone }
      guard !gone.isEmpty else { continue }
      file.changing { database in
        for name in gone {
          try database.run(
            "DELETE FROM files WHERE folder = ? AND name = ?", [.integer(id), .blob(name.bytes)])
        }
        try database.run(
          "DELETE FROM folders WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM files WHERE folder = ?1)",
          [.integer(id)])
      }
    }
  }

  private static let outdating: String =
    "DELETE FROM files WHERE folder = ? AND name = ? AND (size != ? OR modified != ?) AND (sender = ? OR ?)"
  private static let noting: String =
    "INSERT INTO files VALUES (?, ?, ?, ?, ?, ?6, ?7) ON CONFLICT (folder, name, size, modified, sender) "
    + "DO UPDATE SET is_moved = CASE ?7 WHEN 0 THEN is_moved ELSE ?6 END, since = CASE since WHEN 0 THEN ?7 ELSE since END"

  private func id(of folder: RelativePath, in database: Database) throws -> Int64 {
    try database.run("INSERT OR IGNORE INTO folders (path) VALUES (?)", [key(folder)])
    return try database.integer("SELECT id FROM folders WHERE path = ?", [key(folder)])
  }

  private func absolute(_ folder: RelativePath) -> [UInt8] {
    (inbox.components + folder.components.map(\.raw)).flatMap { [BytePath.separator] + $0.bytes }
  }

  private func key(_ folder: RelativePath) -> Database.Value {
    .blob(absolute(folder) + [BytePath.separator])
  }
}

extension BytePath {
  /// False also where that cannot be told. It blocks.
  var isGone: Bool {
    do { return try ignoring(.notAFolder) { try Folder.current.status(of: self) != nil } != true } catch {
      return false
    }
  }
}
