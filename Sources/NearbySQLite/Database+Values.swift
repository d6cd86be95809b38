extension Database {
  /// What takes the place of a `?` in a statement. Nil is NULL.
  package enum Value: Sendable {
    case integer(Int64?)
    case text(String?)
    case blob([UInt8]?)
  }

  /// One row of a result, valid only in the closure that gets it. Columns count from 0.
  package struct Row {
    let library: SQLiteLibrary
    let statement: SQLiteLibrary.Statement

    /// NULL reads as 0.
    package func integer(_ column: Int32) -> Int64 { library.columnInteger(statement, column) }

    package func text(_ column: Int32) -> String? {
      bytes(column).map { String(decoding: $0, as: UTF8.self) }
    }

    package func blob(_ column: Int32) -> [UInt8]? { bytes(column).map(Array.init) }

    private func bytes(_ column: Int32) -> UnsafeRawBufferPointer? {
      guard library.columnType(statement, column) != SQLiteLibrary.Constant.nullType else { return nil }
      let start = library.columnBlob(statement, column)
      return UnsafeRawBufferPointer(
        start: start, count: start == nil ? 0 : Int(library.columnSize(statement, column)))
    }
  }
}
