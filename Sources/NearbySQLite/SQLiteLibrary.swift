import NearbySystem

/// The functions of SQLite, loaded when first needed.
struct SQLiteLibrary: Sendable {
  typealias Connection = OpaquePointer
  typealias Statement = OpaquePointer
  typealias Text = UnsafePointer<CChar>
  typealias Out<Value> = UnsafeMutablePointer<Value>
  /// Its last argument says what frees the bytes.
  typealias BindBytes = @convention(c) @Sendable (Statement, Int32, UnsafeRawPointer?, Int32, Int) -> Int32

  /// The constants of `sqlite3.h`, which are part of its ABI.
  enum Constant {
    static let ok: Int32 = 0
    static let corrupt: Int32 = 11
    static let notADatabase: Int32 = 26
    static let row: Int32 = 100
    static let done: Int32 = 101
    static let openReadWrite: Int32 = 2
    static let nullType: Int32 = 5
    static let transient: Int = -1
  }

  static let shared: Result<SQLiteLibrary, DynamicLibrary.Failure> = Result(catching: SQLiteLibrary.init)

  let open: @convention(c) @Sendable (Text, Out<Connection?>, Int32, Text?) -> Int32
  let close: @convention(c) @Sendable (Connection?) -> Int32
  let errorMessage: @convention(c) @Sendable (Connection?) -> Text
  let setBusyTimeout: @convention(c) @Sendable (Connection?, Int32) -> Int32
  let prepare: @convention(c) @Sendable (Connection?, Text, Int32, Out<Statement?>, Out<Text?>?) -> Int32
  let step: @convention(c) @Sendable (Statement) -> Int32
  let reset: @convention(c) @Sendable (Statement) -> Int32
  let finalize: @convention(c) @Sendable (Statement) -> Int32
  let changes: @convention(c) @Sendable (Connection?) -> Int32
  let bindNull: @convention(c) @Sendable (Statement, Int32) -> Int32
  let bindInteger: @convention(c) @Sendable (Statement, Int32, Int64) -> Int32
  let bindText: BindBytes
  let bindBlob: BindBytes
  let columnType: @convention(c) @Sendable (Statement, Int32) -> Int32
  let columnInteger: @convention(c) @Sendable (Statement, Int32) -> Int64
  let columnBlob: @convention(c) @Sendable (Statement, Int32) -> UnsafeRawPointer?
  let columnSize: @convention(c) @Sendable (Statement, Int32) -> Int32

  private init() throws(DynamicLibrary.Failure) {
    let library = try DynamicLibrary("libsqlite3.so.0")
    open = try library.function("sqlite3_open_v2")
    close = try library.function("sqlite3_close_v2")
    errorMessage = try library.function("sqlite3_errmsg")
    setBusyTimeout = try library.function("sqlite3_busy_timeout")
    prepare = try library.function("sqlite3_prepare_v2")
    step = try library.function("sqlite3_step")
    reset = try library.function("sqlite3_reset")
    finalize = try library.function("sqlite3_finalize")
    changes = try library.function("sqlite3_changes")
    bindNull = try library.function("sqlite3_bind_null")
    bindInteger = try library.function("sqlite3_bind_int64")
    bindText = try library.function("sqlite3_bind_text")
    bindBlob = try library.function("sqlite3_bind_blob")
    columnType = try library.function("sqlite3_column_type")
    columnInteger = try library.function("sqlite3_column_int64")
    columnBlob = try library.function("sqlite3_column_blob")
    columnSize = try library.function("sqlite3_column_bytes")
  }
}
