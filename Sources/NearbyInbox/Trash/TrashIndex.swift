import NearbyFiles
import NearbySQLite
import NearbySystem

/// What this user's transfers have put in any trash: whose each thing was, why it went, and when. It blocks.
///
/// Times are in milliseconds, and paths are absolute.
struct TrashIndex {
  /// One TIME of one trash.
  struct Time: Hashable {
    let id: Int64
    /// The folder that holds the trash.
    let holder: BytePath
    let name: BytePath
    /// The mount point of its disk.
    let disk: BytePath
  }

  /// An expendable thing, with what it takes to find it.
  struct Row {
    let item: Expendable
    let time: Time
    /// What it was when it came, if it is a file or link.
    let version: (size: UInt64, modified: UInt64)?
  }

  static let schema: [String] = [
    "CREATE TABLE IF NOT EXISTS trash_times (id INTEGER PRIMARY KEY AUTOINCREMENT, holder BLOB, name BLOB, disk BLOB, "
      + "inbox BLOB, began INTEGER, filled INTEGER, delay INTEGER DEFAULT 0, due INTEGER, UNIQUE (holder, name))",
    "CREATE INDEX IF NOT EXISTS trash_times_by_due ON trash_times (due)",
    "CREATE TABLE IF NOT EXISTS trash_items (id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER, origin BLOB, "
      + "sender TEXT, is_removed INTEGER, is_expendable INTEGER, is_folder INTEGER, size INTEGER, modified INTEGER, "
      + "room INTEGER, since INTEGER, trashed INTEGER, is_own INTEGER)",
    "CREATE TABLE IF NOT EXISTS trash_gaps (origin BLOB, sender TEXT, is_folder INTEGER, since INTEGER, "
      + "began INTEGER, trashed INTEGER, PRIMARY KEY (origin, sender)) WITHOUT ROWID",
    "CREATE INDEX IF NOT EXISTS trash_items_by_time ON trash_items (time)",
    "CREATE INDEX IF NOT EXISTS trash_items_by_origin ON trash_items (origin)",
    "CREATE INDEX IF NOT EXISTS trash_versions ON trash_items (room) WHERE is_expendable AND NOT is_removed",
  ]

  let file: RecordFile

  /// Returns the paths that have gained a version.
  func add(
    _ filling: TrashFilling, of sender: String, inbox: BytePath, disk: BytePath, now: Int64, lifetime: Int64
  ) -> [BytePath] {
    let holder = filling.holder == .top ? inbox : inbox.appending(filling.holder.raw)
    var origins: [BytePath] = []
    file.changing { database in
      for (time, items) in Dictionary(grouping: filling.items, by: \.time) {
        let key: [Database.Value] = [.blob(holder.bytes), .blob(time.bytes)]
        try database.run(
          "INSERT INTO trash_times (holder, name, disk, inbox, filled, due, began) VALUES (?, ?, ?, ?, ?5, ?6, ?7) "
            + "ON CONFLICT (holder, name) DO UPDATE SET filled = ?5, due = ?6 + delay",
          key + [
            .blob(disk.bytes), .blob(inbox.bytes), .integer(now), .integer(now + lifetime),
            .integer(filling.began),
          ])
        let id = try database.integer("SELECT id FROM trash_times WHERE holder = ? AND name = ?", key)
        for (_, thing, disposal, reason) in items {
          let origin = inbox.appending(thing.folder.appending(thing.name).raw)
          try database.run(
            "INSERT INTO trash_items VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [
              .integer(id), .blob(origin.bytes), .text(sender), .integer(reason.rawValue),
              .integer(disposal == .sendersCopy ? 1 : 0), .integer(thing.status.kind == .folder ? 1 : 0),
              .bits(thing.status.size), .bits(thing.status.modified.wrappingNanoseconds), .bits(thing.size),
              .integer(thing.since), .integer(now),
              .integer(thing.isOwn && disposal != .receiversWork ? 1 : 0),
            ])
          if thing.status.kind == .folder {
            let spot = TrashSpot(holder: holder, time: time, origin: origin)
            try FileRecord.move(folder: origin, to: spot.location, in: database)
          }
          if disposal == .sendersCopy, reason == .replaced { origins.append(origin) }
        }
      }
    }
    return origins
  }

  // MARK: Times

  /// Those that are due by `time`, or all of them.
  func times(dueBy time: Int64 = .max) -> [Time] {
    var times: [Time] = []
    file.using {
      try $0.run("SELECT id, holder, name, disk FROM trash_times WHERE due < ?", [.integer(time)]) {
        times.append(Self.time(in: $0))
      }
    }
    return times
  }

  /// Gives what an inbox has trashed another lifetime.
  func setLifetime(_ lifetime: Int64, inbox: BytePath) {
    file.using {
      try $0.run(
        "UPDATE trash_times SET due = filled + delay + ?1 WHERE inbox = ?2 AND due != filled + delay + ?1",
        [.integer(lifetime), .blob(inbox.bytes)])
    }
  }

  /// Does not count `gap` towards the age of anything that has not had such a delay before.
  func delay(by gap: Int64) {
    file.using {
      try $0.run("UPDATE trash_times SET delay = ?1, due = due + ?1 WHERE delay = 0", [.integer(gap)])
    }
  }

  func forget(_ times: [Time]) {
    guard !times.isEmpty else { return }
    file.changing { database in
      for time in times {
        try Self.forgetItems(where: "time", is: time.id, in: database)
        try database.run("DELETE FROM trash_times WHERE id = ?", [.integer(time.id)])
      }
    }
  }

  func names(ofTimesIn holder: BytePath) -> Set<BytePath> {
    var names: Set<BytePath> = []
    file.using {
      try $0.run("SELECT name FROM trash_times WHERE holder = ?", [.blob(holder.bytes)]) {
        names.insert(BytePath($0.blob(0) ?? []))
      }
    }
    return names
  }

  // MARK: Gaps

  func forgetGaps(before time: Int64) {
    file.using { try $0.run("DELETE FROM trash_gaps WHERE trashed < ?", [.integer(time)]) }
  }

  /// Leaves one row for each name, by which a restore knows that something is gone.
  private static func forgetItems(where column: String, is value: Int64, in database: Database) throws {
    try database.run(
      "INSERT INTO trash_gaps SELECT origin, CASE WHEN is_own THEN sender ELSE '' END, is_folder, since, began, trashed "
        + "FROM trash_items item JOIN trash_times ON trash_times.id = time WHERE item.\(column) = ? "
        + "ON CONFLICT (origin, sender) DO UPDATE SET is_folder = max(is_folder, excluded.is_folder), "
        + "since = min(since, excluded.since), began = max(began, excluded.began), "
        + "trashed = max(trashed, excluded.trashed)", [.integer(value)])
    try database.run("DELETE FROM trash_items WHERE \(column) = ?", [.integer(value)])
  }

  // MARK: Expendable things

  func versions(of origin: BytePath) -> [Row] {
    rows(where: "NOT is_removed AND origin = ?", [.blob(origin.bytes)])
  }

  func versions(on disk: BytePath) -> [Row] {
    rows(where: "NOT is_removed AND disk = ?", [.blob(disk.bytes)])
  }

  func expendables(of sender: String, on disk: BytePath) -> [Row] {
    rows(where: "sender = ? AND disk = ?", [.text(sender), .blob(disk.bytes)])
  }

  /// The room that the versions take, on all disks together.
  var versionBytes: UInt64 {
    let sum = file.using {
      try $0.integer("SELECT total(room) FROM trash_items WHERE is_expendable AND NOT is_removed")
    }
    return UInt64(clamping: sum ?? 0)
  }

  /// Forgets what is `gone`, and has what is `changed` stay its full time.
  func update(gone: [Int64], changed: [Int64]) {
    guard !gone.isEmpty || !changed.isEmpty else { return }
    file.changing { database in
      for id in gone { try Self.forgetItems(where: "id", is: id, in: database) }
      for id in changed {
        try database.run("UPDATE trash_items SET is_expendable = 0 WHERE id = ?", [.integer(id)])
      }
    }
  }

  private func rows(where condition: String, _ values: [Database.Value]) -> [Row] {
    var rows: [Row] = []
    file.using {
      try $0.run(
        "SELECT time, holder, name, disk, item.id, origin, is_removed, room, trashed - since, trashed + delay, is_folder, "
          + "size, modified FROM trash_items item JOIN trash_times ON trash_times.id = time "
          + "WHERE is_expendable AND \(condition)", values
      ) { row in
        let item = Expendable(
          id: row.integer(4), origin: BytePath(row.blob(5) ?? []), isRemoved: row.integer(6) != 0,
          size: UInt64(clamping: row.integer(7)), stood: row.integer(8), trashed: row.integer(9))
        let version = (UInt64(bitPattern: row.integer(11)), UInt64(bitPattern: row.integer(12)))
        rows.append(Row(item: item, time: Self.time(in: row), version: row.integer(10) == 0 ? version : nil))
      }
    }
    return rows
  }

  private static func time(in row: Database.Row) -> Time {
    let path = { (column: Int32) in BytePath(row.blob(column) ?? []) }
    return Time(id: row.integer(0), holder: path(1), name: path(2), disk: path(3))
  }
}
