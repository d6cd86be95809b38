import NearbySQLite
import NearbySystem

/// The stamps of what one sender has put in one inbox, in rows that each hold many files of one folder.
///
/// It is a cache. At its first failure it falls silent for the rest of the transfer, and a damaged file is deleted.
/// All of it blocks.
final class StampRecord: Sendable {
  typealias RowID = Int64

  private let path: BytePath
  /// Stands for the sender and the inbox.
  private let scope: Database.Value
  private let database: Locked<Database?>

  /// - Throws: Why it cannot be opened.
  init(at path: BytePath, owner: String, inbox: BytePath) throws {
    self.path = path
    scope = .integer(Int64(bitPattern: Digest.unkeyed(owner.utf8 + [0] + inbox.bytes).low))
    do {
      database = Locked(try Self.open(path))
    } catch let failure as Database.Failure where failure.isDamage {
      Self.delete(path)
      database = Locked(try Self.open(path))
    }
  }

  /// Passes the rows of one folder to `visit`, oldest first.
  func rows(of folder: RelativePath, _ visit: (RowID, [UInt8]) -> Void) {
    using {
      try $0.run(
        "SELECT id, files FROM stamps WHERE scope = ? AND folder = ? ORDER BY id", [scope, Self.key(folder)]
      ) {
        visit($0.integer(0), $0.blob(1) ?? [])
      }
    }
  }

  /// Passes the rows of a folder and of all below it to `visit`.
  func rows(below folder: RelativePath, _ visit: (RowID, [UInt8]) -> Void) {
    using {
      try $0.run("SELECT id, files FROM stamps WHERE \(Self.within)", bounds(of: folder)) {
        visit($0.integer(0), $0.blob(1) ?? [])
      }
    }
  }

  func hasRows(below folder: RelativePath) -> Bool {
    using { try $0.integer("SELECT 1 FROM stamps WHERE \(Self.within) LIMIT 1", bounds(of: folder)) } == 1
  }

  func row(_ id: RowID) -> (folder: RelativePath, stamps: [Stamp])? {
    var found: (RelativePath, [Stamp])?
    using {
      try $0.run("SELECT folder, files FROM stamps WHERE scope = ? AND id = ?", [scope, .integer(id)]) {
        row in
        guard let folder = try? RelativePath(bytes: Array((row.blob(0) ?? []).dropLast())) else { return }
        found = (folder, Stamp.all(inRow: row.blob(1) ?? []))
      }
    }
    return found
  }

  /// Adds stamps to folders, in place of the rows `outdated`.
  func add(_ folders: [(path: RelativePath, stamps: [Stamp])], replacing outdated: [RowID] = []) {
    guard !folders.isEmpty else { return }
    using { database in
      try database.transaction {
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
  }

  func forget(allIn folder: RelativePath) {
    using { try $0.run("DELETE FROM stamps WHERE \(Self.within)", bounds(of: folder)) }
  }

  func close() { database.withLock { $0 = nil } }

  // MARK: The file

  private static let within: String = "scope = ? AND folder >= ? AND folder < ?"

  /// A path with a slash after it, so that all below a folder sorts right behind it.
  private static func key(_ folder: RelativePath, ending: UInt8 = BytePath.separator) -> Database.Value {
    .blob(folder.bytes + [ending])
  }

  private func bounds(of folder: RelativePath) -> [Database.Value] {
    [scope, Self.key(folder), Self.key(folder, ending: BytePath.separator + 1)]
  }

  @discardableResult
  private func using<Result>(_ body: (Database) throws -> Result) -> Result? {
    database.withLock { database in
      do { return try database.map(body) } catch {
        database = nil
        if (error as? Database.Failure)?.isDamage == true { Self.delete(path) }
        return nil
      }
    }
  }

  private static func open(_ path: BytePath) throws -> Database {
    let database = try Database(at: path, lockWait: InboxLimits.stampLockWait)
    // Each row has a digest, so nothing needs flushing. With the log, readers never wait for a writer.
    for statement in [
      "PRAGMA synchronous = OFF", "PRAGMA journal_mode = WAL",
      "CREATE TABLE IF NOT EXISTS stamps (id INTEGER PRIMARY KEY, scope INTEGER, folder BLOB, files BLOB)",
      "CREATE INDEX IF NOT EXISTS stamps_by_folder ON stamps (scope, folder)",
    ] {
      try database.run(statement)
    }
    return database
  }

  private static func delete(_ path: BytePath) {
    for suffix in ["-wal", "-shm", ""] { try? Folder.current.removeFile(BytePath(path.bytes + suffix.utf8)) }
  }
}
