import Nearby
import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// The wording of notifications. A desktop cuts off the end, so what a click rests on comes first.
extension DesktopNotification {
  init(askingAbout transfer: Transfer) {
    let who = transfer.peer.briefText + (transfer.code.map { ", code \($0)" } ?? "")
    let warnings = TerminalText(verbatim: transfer.warnings.map(\.words.brief).joined(separator: " "))
    let lines = [who, warnings, "It \(transfer.wish.brief)"] + transfer.particulars + transfer.nameList
    self.init(
      title: "\(transfer.peer.briefName) \(transfer.briefWish)", lines: lines.filter { !$0.isEmpty },
      buttons: transfer.peer.id == nil || transfer.isReadRequest
        ? [.decline, .accept] : [.decline, .accept, .always],
      commands: transfer.number.map { "nearpeer accept \($0), or nearpeer decline \($0)" }, kind: .question)
    guard transfer.isPairing else { return }
    self.lines = [who, "Does the other device show the same code?", warnings]
    buttons = [.decline, .pair]
    commands = transfer.number.map { "nearpeer accept \($0) --code DIGITS, or nearpeer decline \($0)" }
  }

  init(pairedWith peer: RemoteDevice) {
    self.init(
      title: "Paired with \(peer.briefName)",
      lines: ["\(peer.text) is now trusted; to undo that: nearpeer forget \(peer.tag)"])
  }

  init(running transfer: Transfer, at progress: TransferProgress?) {
    self.init(
      title: "Receiving \(transfer.whatAndWho)",
      lines: ["\(transfer.offer.headline.brief) from \(transfer.peer.text)"],
      buttons: [.cancel],
      commands: transfer.number.map { "nearpeer cancel \($0)" }, kind: .progress, volume: .quiet,
      progress: progress?.fractionDone)
    guard let progress else { return }
    lines.append("\(Quantity.bytes(progress.doneBytes)) so far, at \(Quantity.rate(progress.bytesPerSecond))")
  }

  /// `paths` are where the top-level entries were saved.
  init(arrivalOf transfer: Transfer, at paths: [BytePath], isComplete: Bool) {
    self.init(
      title: "Received \(isComplete ? "" : "only part of ")\(transfer.whatAndWho)",
      lines: ["\(transfer.offer.headline.brief) from \(transfer.peer.text)"],
      buttons: paths.isEmpty ? [] : [.show])
    guard let first = paths.first else { return }
    lines.append(
      paths.count == 1 ? "Saved as \(bytes: first.bytes)" : "Saved in \(bytes: first.parent.bytes)")
  }

  init(failureOf transfer: Transfer, _ error: NearbyError) {
    self.init(
      title: "Did not receive \(transfer.whatAndWho)",
      lines: [
        "\(transfer.offer.headline.brief) from \(transfer.peer.text)", TerminalText(sentence: error.message),
      ])
  }

  init(behind watch: Watch) {
    let status = watch.status
    let since = status.behindSinceTime?.localText.map { " since \($0)" } ?? ""
    let held = "\(Quantity.count(status.heldRemovals, "removal")) held back"
    self.init(
      title: "\(watch.names.title().inTitle) on \(watch.peer.briefName) is behind",
      lines: ["\(watch.names.title().brief) on \(watch.peer.briefText)\(since)"]
        + (status.heldRemovals > 0 ? ["\(held)"] : []) + ["See: nearpeer status"], kind: .alarm)
  }

  init(endOf transfer: Transfer, _ error: NearbyError) {
    self.init(
      title: "\(transfer.offer.title.inTitle) on \(transfer.peer.briefName) is no longer kept current",
      lines: [
        "\(transfer.offer.title.brief) on \(transfer.peer.briefText)", TerminalText(sentence: error.message),
      ])
  }

  init(message: ReceivedMessage, of transfer: Transfer) {
    self.init(
      title: "Message from \(transfer.peer.briefName)",
      lines: ["From \(transfer.peer.briefText):", TerminalText(verbatim: message.excerpt)],
      buttons: [.copy])
    guard let address = message.address else { return }
    buttons.append(.open)
    if !message.excerpt.hasPrefix(address.prefix(DesktopLimits.addressShown)) {
      lines.insert("Open leads to \(address.prefix(DesktopLimits.addressShown))", at: 1)
    }
  }
}

extension Transfer {
  fileprivate var whatAndWho: TerminalText { "\(offer.title.inTitle) from \(peer.briefName)" }

  fileprivate var briefWish: TerminalText {
    if isPairing { return "wants to pair" }
    if case .restoring = kind { return "wants its files back" }
    guard let offer = kind.offer else { return "wants to read \(kind.names.title().inTitle)" }
    let verb =
      offer.intent == .mirror ? "wants to mirror" : offer.intent.onlyCompares ? "wants to compare" : "offers"
    return "\(verb) \(offer.title.inTitle)"
  }
}

extension RemoteDevice {
  fileprivate var briefName: TerminalText {
    TerminalText(name).shortened(to: DesktopLimits.nameColumns, ellipsis: "…")
  }
  fileprivate var briefText: TerminalText { "\(briefName) (\(tag))" }
}

extension TerminalText {
  fileprivate var brief: TerminalText { shortened(to: DesktopLimits.offerColumns, ellipsis: "…") }
  fileprivate var inTitle: TerminalText { shortened(to: DesktopLimits.titleColumns, ellipsis: "…") }
}
