import Nearby
import NearbyService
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

  /// All that the offer spells out of what is inside, which is only its top level.
  var contents: [TerminalText] {
    guard !names.isEmpty else { return [] }
    let counts = Quantity.count(fileCount, "file") + " and " + Quantity.count(folderCount, "folder")
    return ["  \(counts) in all. At the top:"] + nameLines(limit: .max)
  }

  fileprivate func nameLines(limit: Int) -> [TerminalText] {
    let lines: [TerminalText] = names.prefix(limit).map { "    \(bytes: $0.bytes)" }
    let others = names.count - lines.count + otherNameCount
    return others > 0 ? lines + ["    \("and \(others) more", .dim)"] : lines
  }
}

extension Transfer {
  var headline: TerminalText {
    isPairing ? "a pairing" : isReadRequest ? "a request to read" : offer.headline
  }

  /// Whether this end began it, and so is the one that wants to know what a check finds.
  var isOwn: Bool { (direction == .outgoing) != isFetch }

  /// What a sender says while it waits for the answer.
  var offering: TerminalText {
    guard !isFetch else { return "Asking to read the share of \(peer.text)" }
    return "Offering \(offer.headline) to \(peer.text)\(peer.protocolName.title.map { " by " + $0 } ?? "")"
  }

  /// All that a yes allows, and all else that a user should know before giving it. The names come last, as
  /// they are what a small terminal cuts off.
  var consentDetails: [TerminalText] {
    consentTerms + (offer.names.count > 2 ? offer.nameLines(limit: CommandLimits.namesShown) : [])
  }

  /// The same without the list of names.
  var consentTerms: [TerminalText] {
    let (offer, peer) = (offer, peer)
    if isPairing { return ["\(peer.text) wants to pair"] + peer.pairingTerms(code: code) }
    let verbs: [Offer.Intent: String] = [
      .check: "wants to check whether you have", .mirror: "wants to mirror",
      .preview: "wants to preview a mirror of",
    ]
    let verb = verbs[offer.intent] ?? "offers"
    var lines: [TerminalText] = ["\(peer.text) \(verb) \(offer.headline)"]
    if isReadRequest { lines = ["\(peer.text) wants to read \(offer.title)"] }
    func warn(_ words: String) { lines.append("  \(words, .warning)") }
    if let known = peer.rememberedNamesake {
      warn("This is not the device that you know by that name (\(known.short))")
    }
    if let code {
      lines.append(
        "  Code \(code, .accent) \("(the \(isFetch ? "fetcher" : "sender") must show the same)", .dim)")
    } else {
      warn("The sender's name cannot be verified")
    }
    if replacesFiles { warn("Files that differ will be replaced") }
    if offer.intent == .mirror { warn("Whatever else is in these folders here will be moved to the trash") }
    if offer.intent == .preview { warn("The sender will see the names of all that is in these folders here") }
    if offer.features.contains(.archive) {
      warn("The sender sets modes, ACLs and attributes, whatever your umask")
    }
    if offer.isWatch { warn("Later changes to these will follow unasked, for as long as the sender watches") }
    if let folder = offer.folder { lines.append("  In the folder \(bytes: folder.bytes, .bold)") }
    if offer.folderCount > 1 { lines.append("  With \(Quantity.count(offer.folderCount, "folder"))") }
    if offer.text != nil, !offer.names.isEmpty { lines.append("  With a message") }
    return lines
  }
}
