package import NearbySystem

/// An SQLite database, which closes with the last reference. All of it blocks.
package final class Database {
  /// SQLite's own account of a failure.
  package struct Failure: Error, CustomStringConvertible {
    package let description: String
    /// Whether the file is no database, or a broken one.
    package let isDamage: Bool
  }

  private typealias Constant = SQLiteLibrary.Constant

  private let library: SQLiteLibrary
  private var connection: SQLiteLibrary.Connection?
  private var statements: [String: SQLiteLibrary.Statement] = [:]

  /// Opens a database. If there is none, it makes an empty one, and its folder, that only this user can read.
  ///
  /// - Parameters:
  ///   - path: The file.
  ///   - lockWait: How long a statement waits for another program's lock before it fails.
  /// - Throws: `DynamicLibrary.Failure` without libsqlite3, `SystemError` or `Failure`.
  package init(at path: BytePath, lockWait: Duration) throws {
    library = try SQLiteLibrary.shared.get()
    // SQLite would let others read the file. Its journal takes the file's mode.
    let folder = try Folder.making(path.parent, permissions: 0o700, flushes: false)
    _ = try ignoring(.exists) { try folder.createFile(path.lastComponent ?? path, permissions: 0o600) }
    let name = (path.bytes + [0]).map { CChar(truncatingIfNeeded: $0) }
    try check(library.open(name, &connection, Constant.openReadWrite, nil))
    try check(library.setBusyTimeout(connection, Int32(clamping: Int(lockWait / .milliseconds(1)))))
  }

  deinit {
    for statement in statements.values { _ = library.finalize(statement) }
    _ = library.close(connection)
  }

  /// How many rows the last `INSERT`, `UPDATE` or `DELETE` changed.
  package var changedRows: Int { Int(library.changes(connection)) }

  /// Runs one statement, which is compiled only the first time, and passes each row of its result to `read`.
  package func run(_ sql: String, _ values: [Value] = [], read: (Row) throws -> Void = { _ in }) throws {
    if statements[sql] == nil { try check(library.prepare(connection, sql, -1, &statements[sql], nil)) }
    guard let statement = statements[sql] else { return }
    defer { _ = library.reset(statement) }
    for (position, value) in zip(Int32(1)..., values) { try check(bind(value, at: position, in: statement)) }
    while case let code = library.step(statement), code != Constant.done {
      if code != Constant.row { try check(code) }
      try read(Row(library: library, statement: statement))
    }
  }

  /// The one number that a statement gives, or 0.
  package func integer(_ sql: String, _ values: [Value] = []) throws -> Int64 {
    var number: Int64 = 0
    try run(sql, values) { number = $0.integer(0) }
    return number
  }

  /// Keeps all of `body`'s changes or none, and keeps other writers out meanwhile.
  package func transaction(_ body: () throws -> Void) throws {
    try run("BEGIN IMMEDIATE")
    do {
      try body()
      try run("COMMIT")
    } catch {
      try? run("ROLLBACK")
      throw error
    }
  }

  private func bind(_ value: Value, at position: Int32, in statement: SQLiteLibrary.Statement) -> Int32 {
    // The spare byte gives an empty value an address, without which SQLite would take it for NULL.
    func copy(_ bytes: [UInt8], by bind: SQLiteLibrary.BindBytes) -> Int32 {
      bind(statement, position, bytes + [0], Int32(clamping: bytes.count), Constant.transient)
    }
    return switch value {
    case .integer(let number?): library.bindInteger(statement, position, number)
    case .text(let text?): copy(Array(text.utf8), by: library.bindText)
    case .blob(let bytes?): copy(bytes, by: library.bindBlob)
    default: library.bindNull(statement, position)
    }
  }

  private func check(_ code: Int32) throws(Failure) {
    guard code != Constant.ok else { return }
    throw Failure(
      description: String(cString: library.errorMessage(connection)),
      isDamage: code == Constant.corrupt || code == Constant.notADatabase)
  }
}
