import NearbyFrontEnd
import NearbyService
import NearbySystem
import NearbyTerminal

extension HistoryEntry {
  /// A heading, and under it each path and each line of the text.
  var lines: TerminalText {
    let (verb, way) = direction == .incoming ? ("Received", "from") : ("Sent", "to")
    let result: TerminalText =
      switch outcome {
      case .done: "\(verb, .success)"
      case .declined: "\("Declined", .warning)"
      case .cancelled: "\("Cancelled", .warning)"
      case .failed: "\("Failed", .failure)"
      }
    let what = paths.isEmpty ? "a message" : Quantity.bytes(bytes)
    let changes = [(replacedCount, "replaced"), (removedCount, "removed")].filter { $0.0 > 0 }
      .map { ", \(NumberText.grouped($0)) \($1)" }.joined()
    var lines: [TerminalText] = [
      "\(time.localText ?? "", .dim)  \(result) \(what) \(way) \(peer.text)\(changes)"
    ]
    let shown = paths.prefix(FrontEndLimits.namesShown)
    lines += shown.map { "  \(bytes: $0.bytes)" }
    let others = paths.count - shown.count + otherPathCount
    if others > 0 { lines.append("  \("and \(others) more", .dim)") }
    if let reason { lines.append("  \("Why:", .dim) \(TerminalText(sentence: reason))") }
    // The mark keeps a message from passing for a path or another entry.
    lines += (text ?? "").split(whereSeparator: \.isNewline).map {
      "  \("|", .dim) \(TerminalText(verbatim: String($0)))"
    }
    return TerminalText(joining: lines, separator: "\n")
  }
}

extension JSONLine {
  mutating func add(_ entry: HistoryEntry) {
    add("time", entry.time.rfc3339)
    add("direction", entry.direction == .incoming ? "in" : "out")
    add("peer", entry.peer)
    add("protocol", entry.peer.protocolName.rawValue)
    add("outcome", entry.outcome.rawValue)
    add("paths", entry.paths.map { String(decoding: $0.bytes, as: UTF8.self) })
    if entry.paths.contains(where: { String(validating: $0.bytes, as: UTF8.self) == nil }) {
      add("paths_hex", entry.paths.map(\.bytes.hex))
    }
    add("other_paths", entry.otherPathCount)
    add("bytes", entry.bytes)
    add("text", entry.text)
    add("replaced", entry.replacedCount)
    add("removed", entry.removedCount)
    add("reason", entry.reason)
  }
}
