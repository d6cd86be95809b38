import Nearby
import NearbySQLite
import NearbySystem

/// The history's database. All of it blocks.
///
/// It is never flushed: a command must not wait for the disk for its sake, and a damaged one is set aside.
struct HistoryFile {
  struct TooNew: Error, CustomStringConvertible {
    let description: String = "it was written by a later version of Nearby"
  }

  /// The statements that lead to each version from the one before. The version is SQLite's `user_version`.
  private static let steps: [[String]] = [
    [
      """
      CREATE TABLE transfers (
        id INTEGER PRIMARY KEY, milliseconds INTEGER NOT NULL, direction TEXT NOT NULL, outcome TEXT NOT NULL,
        accepted INTEGER NOT NULL, protocol TEXT NOT NULL, peer_name TEXT NOT NULL,
        peer_id TEXT, peer_host TEXT, bytes INTEGER NOT NULL, other_paths INTEGER NOT NULL,
        paths BLOB NOT NULL, text TEXT)
      """,
      "CREATE INDEX unaccepted ON transfers (id) WHERE NOT accepted",
    ],
    [
      "ALTER TABLE transfers ADD COLUMN replaced INTEGER NOT NULL DEFAULT 0",
      "ALTER TABLE transfers ADD COLUMN removed INTEGER NOT NULL DEFAULT 0",
      "ALTER TABLE transfers ADD COLUMN reason TEXT",
      "ALTER TABLE transfers ADD COLUMN stretch TEXT",
      "CREATE UNIQUE INDEX stretches ON transfers (stretch) WHERE stretch IS NOT NULL",
    ],
  ]

  private let database: Database

  init(at path: BytePath) throws {
    database = try Database(at: path, lockWait: HistoryLimits.lockWait)
    try database.run("PRAGMA synchronous = OFF")
    if try storedVersion < Self.steps.count {
      try database.transaction {
        for (index, step) in try Self.steps.enumerated().dropFirst(Int(max(0, storedVersion))) {
          for statement in step + ["PRAGMA user_version = \(index + 1)"] { try database.run(statement) }
        }
      }
    }
    guard try storedVersion == Self.steps.count else { throw TooNew() }
  }

  private var storedVersion: Int64 {
    get throws { try database.integer("PRAGMA user_version") }
  }

  /// Adds entries, and then drops old ones until the rest fit.
  func append(_ entries: [HistoryEntry]) throws {
    try database.transaction { for entry in entries { try insert(entry) } }
    let unaccepted =
      "WHERE NOT accepted AND id <= (SELECT id FROM transfers WHERE NOT accepted ORDER BY id DESC "
    for condition in [unaccepted + "LIMIT 1 OFFSET \(HistoryLimits.unacceptedEntries))", ""] {
      while try usedBytes > HistoryLimits.bytes {
        try database.run(
          "DELETE FROM transfers WHERE id IN (SELECT id FROM transfers \(condition) ORDER BY id LIMIT ?)",
          [.integer(HistoryLimits.droppedAtOnce)])
        if database.changedRows == 0 { break }
      }
    }
  }

  /// The newest `limit` that match, oldest first.
  func entries(matching filter: History.Filter, limit: Int?) throws -> [HistoryEntry] {
    var entries: [HistoryEntry] = []
    let (condition, values) = try condition(for: filter)
    try database.run(
      """
      SELECT milliseconds, direction, outcome, accepted, protocol, peer_name, peer_id, bytes, other_paths, paths, text,
      replaced, removed, reason FROM transfers WHERE \(condition) ORDER BY id DESC LIMIT ?
      """, values + [.integer(Int64(limit ?? -1))]
    ) { row in
      let peer = RemoteDevice(
        name: row.text(5) ?? "", id: row.text(6).flatMap { DeviceID($0) },
        protocolName: ProtocolName(rawValue: row.text(4) ?? ""))
      entries.append(
        HistoryEntry(
          time: Timestamp(milliseconds: row.integer(0)),
          direction: row.text(1) == "in" ? .incoming : .outgoing, peer: peer,
          outcome: row.text(2).flatMap(HistoryEntry.Outcome.init) ?? .failed,
          wasAccepted: row.integer(3) != 0,
          paths: (row.blob(9) ?? []).split(separator: 0).map(BytePath.init),
          otherPathCount: Int(Int32(clamping: row.integer(8))), bytes: UInt64(clamping: row.integer(7)),
          text: row.text(10), replacedCount: Int(clamping: row.integer(11)),
          removedCount: Int(clamping: row.integer(12)), reason: row.text(13)))
    }
    return entries.reversed()
  }

  /// Leaves no trace of them in the file.
  func remove(matching filter: History.Filter) throws {
    let (condition, values) = try condition(for: filter)
    try database.run("DELETE FROM transfers WHERE \(condition)", values)
    try database.run("VACUUM")
  }

  private var usedBytes: Int64 {
    get throws {
      try (database.integer("PRAGMA page_count") - database.integer("PRAGMA freelist_count"))
        * database.integer("PRAGMA page_size")
    }
  }

  private func insert(_ entry: HistoryEntry) throws {
    let peer = entry.peer
    try database.run(
      """
      INSERT INTO transfers VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
      ON CONFLICT (stretch) WHERE stretch IS NOT NULL DO UPDATE SET
      id = (SELECT max(id) + 1 FROM transfers), milliseconds = excluded.milliseconds, reason = excluded.reason,
      bytes = bytes + excluded.bytes, replaced = replaced + excluded.replaced, removed = removed + excluded.removed
      """,
      [
        .integer(entry.time.milliseconds), .text(entry.direction == .incoming ? "in" : "out"),
        .text(entry.outcome.rawValue), .integer(entry.wasAccepted ? 1 : 0), .text(peer.protocolName.rawValue),
        .text(peer.name), .text(peer.id?.description),
        .text(peer.addresses.first?.host), .integer(Int64(clamping: entry.bytes)),
        .integer(Int64(entry.otherPathCount)), .blob(Array(entry.paths.map(\.bytes).joined(separator: [0]))),
        .text(entry.text), .integer(Int64(entry.replacedCount)), .integer(Int64(entry.removedCount)),
        .text(entry.reason), .text(entry.stretch),
      ])
  }

  private func condition(for filter: History.Filter) throws -> (sql: String, values: [Database.Value]) {
    let since: Database.Value = .integer(filter.since?.milliseconds ?? .min)
    guard let peer = filter.peer else { return ("milliseconds >= ?", [since]) }
    var (id, host): (String?, String?) = (peer.wholeID?.description, nil)
    if case .label(let label) = peer, label.utf8.count >= ServiceLimits.shortestIDPrefix {
      id = label.lowercased()
    }
    if case .address(let address) = peer { host = address.host }
    // SQLite knows neither Unicode's letter cases nor its forms.
    var names: [Database.Value] = []
    try database.run("SELECT DISTINCT peer_name FROM transfers") { row in
      if let name = row.text(0), DeviceName.matches(name, peer.description) { names.append(.text(name)) }
    }
    let places = names.map { _ in "?" }.joined(separator: ", ")
    return (
      "milliseconds >= ? AND (instr(peer_id, ?) = 1 OR peer_host = ? OR peer_name IN (\(places)))",
      [since, .text(id), .text(host)] + names
    )
  }
}
