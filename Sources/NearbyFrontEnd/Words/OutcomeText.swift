package import NearbyService
import NearbySystem
package import NearbyTerminal
package import NearbyTransfer

/// Words what a finished transfer came to.
package struct OutcomeText {
  private let direction: Transfer.Direction
  private let isFetch: Bool
  private let offer: Offer
  private let peer: RemoteDevice
  private let summary: TransferSummary

  package init(of transfer: Transfer, summary: TransferSummary) {
    (direction, offer, peer) = (transfer.direction, transfer.offer, transfer.peer)
    (isFetch, self.summary) = (transfer.isFetch, summary)
  }

  /// The one line for a transfer that is whole. A received message speaks for itself.
  package var success: TerminalText? {
    if offer.intent.onlyCompares {
      if isFetch, direction == .incoming {
        return "This folder has all of \(offer.headline) from \(peer.text)"
      }
      let holder: TerminalText =
        direction == .outgoing ? "\(peer.text) has" : "Told \(peer.text) that this folder has"
      return "\(holder) all of \(offer.headline)"
    }
    let verb = offer.intent == .mirror ? "Mirrored" : direction == .outgoing ? "Sent" : "Received"
    let start: TerminalText = "\(verb) \(offer.title) \(direction == .outgoing ? "to" : "from") \(peer.text)"
    if offer.names.isEmpty { return direction == .outgoing ? start : nil }
    return "\(start): \(figures)\(changes)"
  }

  /// Why the status is 5, if it is.
  package var shortfall: String? {
    guard !summary.isComplete else { return nil }
    if let hold, summary.count(of: .failed) + summary.count(of: .skipped) == 0 { return hold }
    let counts = [FileResult.Status.missing, .different, .extra, .skipped, .failed].compactMap { status in
      summary.count(of: status) > 0 ? "\(summary.count(of: status)) \(status)" : nil
    }.joined(separator: ", ")
    let whole = Quantity.count(summary.fileCount, "file")
    if offer.intent.onlyCompares {
      let place =
        direction == .outgoing ? "at \(peer)" : isFetch ? "compared with \(peer)" : "checked by \(peer)"
      return "\(place): \(counts), \(whole) identical"
    }
    var advice = ""
    if summary.keptWorkCount > 0 {
      advice = "; --update keeps the receiver's own work, and --force moves that to the trash"
    } else if summary.count(of: .skipped) > 0 {
      let keepsNewer = offer.features.contains(.keepNewer)
      advice =
        keepsNewer ? "; --keep-newer leaves newer files" : "; the receiver is set to keep files that differ"
    }
    if let hold {
      advice += "; \(hold)"
    } else if offer.intent == .mirror, summary.count(of: .failed) > 0, summary.count(of: .removed) == 0 {
      advice += "; nothing was removed"
    }
    let way = direction == .outgoing ? "at" : "from"
    return
      "not everything arrived \(way) \(peer): \(counts), \(whole) whole\(changes)\(advice)"
  }

  /// What a mirror has held back, and how to let it go.
  package var hold: String? {
    guard summary.heldRemovalCount > 0 else { return nil }
    let isOwn = isFetch == (direction == .incoming)
    let step = offer.isWatch ? "'nearpeer accept'" : "--max-delete \(summary.heldRemovalCount)"
    return "held back the removal of \(Quantity.count(summary.heldRemovalCount, "file")) "
      + "\(direction == .outgoing ? "at \(peer)" : "here"), as too many; if that is meant, "
      + "\(step) \(isOwn ? "" : "on \(peer.name) ")lets it go to the trash"
  }

  package func hint(aboutRenames count: Int, in command: String) -> String? {
    guard count > 0, offer.intent == .save else { return nil }
    let taken = "\(Quantity.count(count, "name")) already taken, so both versions are kept"
    return wayToReplace(in: command).map { "\(taken); \($0) replaces files that differ" } ?? taken
  }

  /// What this end's user could give next time. A receiver takes an update unasked only from a device that it trusts,
  /// so that is suggested only between such devices. Other protocols have no such request.
  private func wayToReplace(in command: String) -> String? {
    // A restore is a fetch too, and never replaces.
    if isFetch { return command == OptionTable.nearget.command ? "'nearget --update'" : nil }
    if peer.protocolName == .nearby, peer.isTrusted { return "'nearsend --update'" }
    return direction == .incoming ? "--on-conflict overwrite" : nil
  }

  private var changes: String {
    let counts = [
      (offer.intent.replaces ? summary.count(of: .saved) - summary.replacedCount : 0, "new"),
      (summary.replacedCount, "replaced"),
      (summary.count(of: .removed), "removed to \(FileName.trashFolder)"),
    ]
    return counts.filter { $0.0 > 0 }.map { ", \(NumberText.grouped($0)) \($1)" }.joined()
  }

  private var figures: String {
    let size = Quantity.bytes(summary.byteCount)
    let seconds = summary.duration.seconds
    let isOneFile = offer.fileCount == 1 && offer.folderCount == 0
    var text = isOneFile ? size : "\(Quantity.count(summary.fileCount, "file")), \(size)"
    text += " in \(Quantity.duration(seconds: seconds))"
    if summary.fileCount > 0, summary.count(of: .saved) == 0 { return text + " (already there)" }
    if summary.reusedByteCount > 0 {
      return text + " (\(Quantity.bytes(summary.reusedByteCount)) already there)"
    }
    // A rate over less time than this says more about the handshake than the link.
    return seconds < 0.25 ? text : text + " (\(Quantity.rate(Double(summary.byteCount) / seconds)))"
  }
}
