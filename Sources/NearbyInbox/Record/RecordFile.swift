import NearbyFiles
import NearbySQLite
import NearbySystem

/// The SQLite file that holds the record, the stamps and the index of the trash. It is opened at first use.
///
/// Nothing is lost without it: files are read, and stay in the trash for their full time. So at its first failure it
/// falls silent, and a damaged file is deleted. All of it blocks.
final class RecordFile: Sendable {
  private enum State {
    case unopened
    case open(Database)
    case silent(reason: String)
  }

  /// A file that has only the stamps has the version 0, and gains the other tables.
  private static let version: Int64 = 1
  private static let schema: [String] =
    [
      "CREATE TABLE IF NOT EXISTS stamps (id INTEGER PRIMARY KEY, scope INTEGER, folder BLOB, files BLOB)",
      "CREATE INDEX IF NOT EXISTS stamps_by_folder ON stamps (scope, folder)",
      "CREATE TABLE IF NOT EXISTS scopes (scope INTEGER PRIMARY KEY, inbox BLOB)",
      "CREATE TABLE IF NOT EXISTS chores (name TEXT PRIMARY KEY, done INTEGER)",
    ] + FileRecord.schema + Census.schema + TrashIndex.schema

  private let path: BytePath
  private let state: Locked<State> = Locked(.unopened)

  init(at path: BytePath) { self.path = path }

  var exists: Bool { (try? Folder.current.status(of: path)) != nil }

  /// Returns why it cannot be used, if it cannot.
  func open() -> String? {
    using { _ in }
    return state.withLock {
      if case .silent(let reason) = $0 { "'\(path)' cannot be used: \(reason)" } else { nil }
    }
  }

  /// Nil when it has fallen silent.
  @discardableResult
  func using<Result>(_ body: (Database) throws -> Result) -> Result? {
    state.withLock { state in
      do {
        if case .unopened = state { state = .open(try connect()) }
        guard case .open(let database) = state else { return nil }
        return try body(database)
      } catch {
        state = .silent(reason: "\(error)")
        if (error as? Database.Failure)?.isDamage == true { delete() }
        return nil
      }
    }
  }

  /// The same, as one transaction.
  func changing(_ body: (Database) throws -> Void) {
    using { database in try database.transaction { try body(database) } }
  }

  /// Returns the milliseconds since a chore was last done, and notes that it is done now, if `interval` has passed.
  func claim(chore: String, every interval: Duration, now: Timestamp) -> Int64? {
    using { database -> Int64? in
      let last = try database.integer("SELECT done FROM chores WHERE name = ?", [.text(chore)])
      let gap = now.milliseconds - last
      guard gap < 0 || .milliseconds(gap) >= interval else { return nil }
      try database.run(
        "INSERT OR REPLACE INTO chores VALUES (?, ?)", [.text(chore), .integer(now.milliseconds)])
      return last == 0 ? 0 : gap
    } ?? nil
  }

  func close() { state.withLock { $0 = .silent(reason: "it is closed") } }

  private func connect() throws -> Database {
    do { return try prepared() } catch let failure as Database.Failure where failure.isDamage {
      delete()
      return try prepared()
    }
  }

  private func prepared() throws -> Database {
    let database = try Database(at: path, lockWait: InboxLimits.recordLockWait)
    // What it says is checked against the files, so nothing needs flushing.
    try database.run("PRAGMA synchronous = OFF")
    guard try database.integer("PRAGMA user_version") < Self.version else { return database }
    // With the log, readers never wait for a writer.
    try database.run("PRAGMA journal_mode = WAL")
    try database.transaction {
      for statement in Self.schema + ["PRAGMA user_version = \(Self.version)"] { try database.run(statement) }
    }
    return database
  }

  private func delete() {
    for suffix in ["-wal", "-shm", ""] { try? Folder.current.removeFile(BytePath(path.bytes + suffix.utf8)) }
  }
}

extension Database.Value {
  static func bits(_ number: UInt64) -> Database.Value { .integer(Int64(bitPattern: number)) }

  /// The bounds of the keys of a folder and of all below it, where a key is a path with a slash after it.
  static func bounds(of folder: [UInt8]) -> [Database.Value] {
    [.blob(folder + [BytePath.separator]), .blob(folder + [BytePath.separator + 1])]
  }
}
