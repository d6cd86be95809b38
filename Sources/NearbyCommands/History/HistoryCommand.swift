import Nearby
import NearbyFrontEnd
import NearbyService
import NearbySystem
import NearbyTerminal

/// `nearpeer history`: lists what was sent, received and declined.
struct HistoryCommand: Sendable {
  let output: CommandOutput

  func list(_ filter: History.Filter) async throws {
    let history = History()
    let limit = filter.since == nil ? CommandLimits.historyShown : nil
    var entries = try await history.entries(matching: filter, limit: limit.map { $0 + 1 })[...]
    if let limit, entries.count > limit {
      entries.removeFirst()
      output.notice("these are the last \(limit) entries; '--since forever' lists all")
    }
    if entries.isEmpty { output.message(filter.isEmpty ? "The history is empty." : "No entry matches.") }
    for entry in entries {
      if output.isJSON { output.event("history") { $0.add(entry) } } else { output.result(entry.lines) }
    }
  }
}
