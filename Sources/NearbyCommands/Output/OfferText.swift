import NearbyTerminal
import NearbyTransfer

/// An offer in words.
extension Offer {
  /// What is offered, in brief: `photos`, `a.txt and 2 more`, `a message`.
  var title: TerminalText {
    guard let first = names.first else { return text == nil ? "nothing" : "a message" }
    let others = names.count - 1 + otherNameCount
    if names.count == 2, others == 1 {
      return "\(bytes: first.bytes, .bold) and \(bytes: names[1].bytes, .bold)"
    }
    return "\(bytes: first.bytes, .bold)" + (others > 0 ? " and \(others) more" : "")
  }

  /// How much is offered: `3 files, 1.50 MB`.
  var amount: String {
    let size = byteCount.map { Quantity.bytes($0) } ?? "size unknown"
    return fileCount == 1 && folderCount == 0 ? size : "\(Quantity.count(fileCount, "file")), \(size)"
  }

  /// The title, with the amount if there are files.
  var headline: TerminalText { names.isEmpty ? title : "\(title) (\(amount))" }

  /// All that a user should know before consenting, but for who sends it. The names come last, as they are
  /// what a small terminal cuts off.
  func details(from party: Party, code: String?) -> [TerminalText] {
    let verb = intent == .check ? "wants to check whether you have" : "offers"
    var lines: [TerminalText] = ["\(party.text) \(verb) \(headline)"]
    if let code {
      lines.append("  Code \(code, .accent) \("(the sender must show the same)", .dim)")
    } else {
      lines.append("  \("The sender's name cannot be verified", .warning)")
    }
    if intent == .update { lines.append("  \("Files that differ will be replaced", .warning)") }
    if let folder { lines.append("  In the folder \(bytes: folder.bytes, .bold)") }
    guard names.count > 2 else { return lines }
    let shown = names.prefix(CommandLimits.namesShown)
    lines += shown.map { "    \(bytes: $0.bytes)" }
    let others = names.count - shown.count + otherNameCount
    return others > 0 ? lines + ["    \("and \(others) more", .dim)"] : lines
  }
}
