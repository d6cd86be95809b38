import NearbySQLite
import NearbySystem

/// What undo asks of the index.
extension TrashIndex {
  /// A file, link or whole folder, as it went to the trash.
  struct Item {
    let id: Int64
    /// The length of the path that it had.
    let originLength: Int
    let isFolder: Bool
    let version: (size: UInt64, modified: UInt64)
    let since: Int64
    let end: Tenancy.End
  }

  /// What lay at the absolute `path`, below it, or held it, by path and then by age.
  func spots(around path: BytePath, by sender: String?) -> [TrashSpot] {
    var spots: [TrashSpot] = []
    select(
      "holder, name, origin, item.id, is_folder, is_own, size, modified, since, began, trashed, is_removed, sender, inbox "
        + "FROM trash_items item JOIN trash_times ON trash_times.id = time", around: path, of: sender
    ) { row in
      let bytes = { (column: Int32) in BytePath(row.blob(column) ?? []) }
      // Most rows repeat these, and share the last one's memory.
      func shared<Value: Equatable>(_ value: Value, with last: Value?) -> Value {
        last.flatMap { $0 == value ? $0 : nil } ?? value
      }
      let (origin, last) = (shared(bytes(2), with: spots.last?.origin), spots.last)
      let item = Item(
        id: row.integer(3), originLength: origin.bytes.count, isFolder: row.integer(4) != 0,
        version: (UInt64(bitPattern: row.integer(6)), UInt64(bitPattern: row.integer(7))),
        since: row.integer(8),
        end: Tenancy.End(
          began: row.integer(9), time: row.integer(10), isRemoval: row.integer(11) != 0,
          sender: shared(row.text(12), with: last?.item?.end.sender),
          inbox: shared(bytes(13), with: last?.item?.end.inbox), tookOwnCopy: row.integer(5) != 0))
      spots.append(
        TrashSpot(
          holder: shared(bytes(0), with: last?.holder), time: bytes(1),
          origin: origin.bytes.count < path.bytes.count ? path : origin, item: item))
    }
    return spots
  }

  /// For each such name of which something has left the trash, the time from the first of that to the last.
  func gaps(around path: BytePath, of sender: String?) -> [Tenancy] {
    var gaps: [Tenancy] = []
    select("origin, since, began, trashed, is_folder FROM trash_gaps", around: path, of: sender) { row in
      let origin = BytePath(row.blob(0) ?? [])
      let isAbove = origin.bytes.count < path.bytes.count
      guard !isAbove || row.integer(4) != 0 else { return }
      let end = Tenancy.End(began: row.integer(2), time: row.integer(3), isRemoval: false)
      gaps.append(Tenancy(path: isAbove ? path : origin, since: row.integer(1), end: end))
    }
    return gaps
  }

  private func select(
    _ columns: String, around path: BytePath, of sender: String?, _ read: (Database.Row) -> Void
  ) {
    file.using { database in
      let query = { "SELECT \(columns) WHERE (?1 IS NULL OR sender = ?1) AND \($0 as String)" }
      for outer in path.lineage {
        try database.run(query("origin = ?2"), [.text(sender), .blob(outer.bytes)], read: read)
      }
      try database.run(
        query("origin >= ?2 AND origin < ?3 ORDER BY origin"),
        [.text(sender)] + Database.Value.bounds(of: path == "/" ? [] : path.bytes), read: read)
    }
  }
}
