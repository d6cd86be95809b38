import Nearby
import NearbySQLite
package import NearbySystem

/// What this user has sent, received and declined. `HistoryRecorder` adds to it.
package struct History: Sendable {
  /// Which entries are meant. By default, all.
  package struct Filter: Sendable {
    package var since: Timestamp?
    package var peer: PeerSelector?

    package init() {}

    package var isEmpty: Bool { since == nil && peer == nil }
  }

  /// No transfer may change it: see `SaveTarget`.
  private let folder: BytePath = SettingsFolder().stateFolder

  var path: BytePath { folder.appending("history.sqlite") }

  private var damagedPath: BytePath { folder.appending("history.damaged") }
  private var journalPath: BytePath { BytePath(path.bytes + "-journal".utf8) }

  package init() {}

  /// The newest `limit` entries that match, oldest first.
  ///
  /// - Throws: `NearbyError` with the code `damagedFile` or `systemFailure`.
  package func entries(matching filter: Filter, limit: Int?) async throws -> [HistoryEntry] {
    try await attempting("read") {
      try exists ? HistoryFile(at: path).entries(matching: filter, limit: limit) : []
    }
  }

  /// Forgets the entries that match. Forgetting all also mends a damaged history.
  package func remove(matching filter: Filter) async throws {
    try await attempting("clear") {
      do {
        if try exists { try HistoryFile(at: path).remove(matching: filter) }
      } catch let failure as Database.Failure where failure.isDamage && filter.isEmpty {
        try setAside()
      }
      if filter.isEmpty { _ = try ignoring(.notFound) { try Folder.current.removeFile(damagedPath) } }
    }
  }

  /// Makes room for a new history, and keeps the damaged one for whoever wants to rescue it.
  func setAside() throws {
    _ = try ignoring(.notFound) { try Folder.current.removeFile(journalPath) }
    try Folder.current.move(path, over: damagedPath, in: .current)
  }

  private var exists: Bool {
    get throws { try Folder.current.status(of: path, followingLink: true) != nil }
  }

  private func attempting<Value: Sendable>(_ verb: String, _ body: () throws -> Value) async throws -> Value {
    do {
      return try await withOwnThread(named: "nearby-history", body)
    } catch let failure as Database.Failure where failure.isDamage {
      throw NearbyError(
        .damagedFile, "\(path) is damaged (\(failure))", cause: FailureCause.damagedHistory)
    } catch let failure as DynamicLibrary.Failure {
      throw NearbyError(
        .systemFailure, "cannot load SQLite (\(failure)); install it: on Debian, libsqlite3-0", cause: failure
      )
    } catch {
      throw NearbyError(.systemFailure, "cannot \(verb) \(path): \(error)", cause: error)
    }
  }
}
