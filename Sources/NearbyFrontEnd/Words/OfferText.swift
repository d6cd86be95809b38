import Nearby
package import NearbyService
package import NearbyTerminal
package import NearbyTransfer

/// Top-level names in words. `unnamed` counts those beyond them.
extension [FileName] {
  /// In brief: `photos`, `a.txt and 2 more`.
  package func title(unnamed: Int = 0) -> TerminalText {
    guard let first else { return "nothing" }
    let others = count - 1 + unnamed
    if count == 2, others == 1 { return "\(bytes: first.bytes, .bold) and \(bytes: self[1].bytes, .bold)" }
    return "\(bytes: first.bytes, .bold)" + (others > 0 ? " and \(others) more" : "")
  }

  func lines(limit: Int, unnamed: Int) -> [TerminalText] {
    let lines: [TerminalText] = prefix(limit).map { "    \(bytes: $0.bytes)" }
    let others = count - lines.count + unnamed
    return others > 0 ? lines + ["    \("and \(others) more", .dim)"] : lines
  }
}

/// An offer in words.
extension Offer {
  /// What is offered, in brief: `photos`, `a.txt and 2 more`, `a message`.
  package var title: TerminalText {
    names.isEmpty && text != nil ? "a message" : names.title(unnamed: otherNameCount)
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
    return ["  \(counts) in all. At the top:"] + names.lines(limit: .max, unnamed: otherNameCount)
  }
}

extension Transfer {
  package var headline: TerminalText {
    kind.offer?.headline ?? (isPairing ? "a pairing" : "a request to read")
  }

  /// Whether this end began it, and so is the one that wants to know what a check finds.
  package var isOwn: Bool { (direction == .outgoing) != isFetch }

  /// What is being done about a lost link.
  package var redialStatus: String {
    isOwn ? "link lost, redialling" : "link lost, waiting for the \(isFetch ? "fetcher" : "sender")"
  }

  /// What a sender says while it waits for the answer.
  package var offering: TerminalText {
    if case .restoring = kind { return "Asking \(peer.text) for earlier copies" }
    guard !isFetch else { return "Asking to read the share of \(peer.text)" }
    return "Offering \(offer.headline) to \(peer.text)\(peer.protocolName.title.map { " by " + $0 } ?? "")"
  }

}
