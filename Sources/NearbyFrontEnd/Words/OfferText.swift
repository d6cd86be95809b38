import Nearby
package import NearbyService
package import NearbyTerminal
package import NearbyTransfer

/// An offer in words.
extension Offer {
  /// What is offered, in brief: `photos`, `a.txt and 2 more`, `a message`.
  package var title: TerminalText {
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
  package var headline: TerminalText { names.isEmpty ? title : "\(title) (\(amount))" }

  /// All that the offer spells out of what is inside, which is only its top level.
  package var contents: [TerminalText] {
    guard !names.isEmpty else { return [] }
    let counts = Quantity.count(fileCount, "file") + " and " + Quantity.count(folderCount, "folder")
    return ["  \(counts) in all. At the top:"] + nameLines(limit: .max)
  }

  func nameLines(limit: Int) -> [TerminalText] {
    let lines: [TerminalText] = names.prefix(limit).map { "    \(bytes: $0.bytes)" }
    let others = names.count - lines.count + otherNameCount
    return others > 0 ? lines + ["    \("and \(others) more", .dim)"] : lines
  }
}

extension Transfer {
  package var headline: TerminalText {
    isPairing ? "a pairing" : isReadRequest ? "a request to read" : offer.headline
  }

  /// Whether this end began it, and so is the one that wants to know what a check finds.
  package var isOwn: Bool { (direction == .outgoing) != isFetch }

  /// What is being done about a lost link.
  package var redialStatus: String {
    isOwn ? "link lost, redialling" : "link lost, waiting for the \(isFetch ? "fetcher" : "sender")"
  }

  /// What a sender says while it waits for the answer.
  package var offering: TerminalText {
    guard !isFetch else { return "Asking to read the share of \(peer.text)" }
    return "Offering \(offer.headline) to \(peer.text)\(peer.protocolName.title.map { " by " + $0 } ?? "")"
  }

}
