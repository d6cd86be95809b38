import Nearby
import NearbyService
import NearbySystem
import NearbyTerminal

/// `nearpeer history`: lists, or forgets, what was sent, received and declined.
struct HistoryCommand: Sendable {
  let invocation: Invocation

  private var options: OptionValues { invocation.options }
  private var output: CommandOutput { invocation.output }

  func run() async throws {
    var filter = History.Filter()
    filter.since = try options.text(.since).map(Self.moment)
    filter.peer = options.text(.historyPeer).flatMap(PeerSelector.init)
    let history = History()
    if options.has(.clear) { return try await history.remove(matching: filter) }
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

  /// A TIME ago; or a DATE, perhaps with a time of day, which is local unless it names a zone.
  private static func moment(_ written: String) throws(UsageError) -> Timestamp {
    let text = written.trimmed
    if let span = TimeSpan.parse(text) {
      let now = Timestamp.now
      return Timestamp(seconds: now.seconds - Int64(span.seconds.rounded(.up)), nanoseconds: now.nanoseconds)
    }
    guard let moment = [" 00:00:00", ":00", ""].lazy.compactMap({ Timestamp(rfc3339: text + $0) }).first
    else {
      throw UsageError(
        "--since needs a time such as 2h or 7d, or a date such as 2025-01-31 or '2025-01-31 14:30', not '\(written)'"
      )
    }
    guard !text.drop(while: { $0 != ":" }).contains(where: "Zz+-".contains) else { return moment }
    // The second round corrects for a change of the clocks between the first guess and the moment.
    return (0..<2).reduce(moment) { guess, _ in
      let shown = guess.localText.flatMap(Timestamp.init(rfc3339:)) ?? guess
      return Timestamp(seconds: guess.seconds + moment.seconds - shown.seconds)
    }
  }
}
