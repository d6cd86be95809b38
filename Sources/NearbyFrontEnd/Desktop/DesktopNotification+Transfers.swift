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
      title: "Accept?", lines: lines.filter { !$0.isEmpty },
      buttons: transfer.peer.id == nil || transfer.isReadRequest
        ? [.accept, .decline] : [.accept, .decline, .always],
      commands: transfer.number.map { "nearpeer accept \($0), or nearpeer decline \($0)" }, isStanding: true)
    guard transfer.isPairing else { return }
    (title, buttons) = ("Does the other device show the same code?", [.pair, .decline])
    commands = transfer.number.map { "nearpeer accept \($0) --code DIGITS, or nearpeer decline \($0)" }
  }

  init(pairedWith peer: RemoteDevice) {
    self.init(
      title: "Paired", lines: ["\(peer.text) is now trusted; to undo that: nearpeer forget \(peer.tag)"])
  }

  init(running transfer: Transfer, at progress: TransferProgress?) {
    self.init(
      title: "Receiving", lines: ["\(transfer.offer.headline.brief) from \(transfer.peer.text)"],
      buttons: [.cancel],
      commands: transfer.number.map { "nearpeer cancel \($0)" }, isStanding: true,
      progress: progress?.fractionDone)
    guard let progress else { return }
    lines.append("\(Quantity.bytes(progress.doneBytes)) so far, at \(Quantity.rate(progress.bytesPerSecond))")
  }

  /// `paths` are where the top-level entries were saved.
  init(arrivalOf transfer: Transfer, at paths: [BytePath], isComplete: Bool) {
    self.init(
      title: isComplete ? "Received" : "Received only in part",
      lines: ["\(transfer.offer.headline.brief) from \(transfer.peer.text)"],
      buttons: paths.isEmpty ? [] : [.show])
    guard let first = paths.first else { return }
    lines.append(
      paths.count == 1 ? "Saved as \(bytes: first.bytes)" : "Saved in \(bytes: first.parent.bytes)")
  }

  init(failureOf transfer: Transfer, _ error: NearbyError) {
    self.init(
      title: "Not received",
      lines: [
        "\(transfer.offer.headline.brief) from \(transfer.peer.text)", TerminalText(sentence: error.message),
      ])
  }

  init(behind watch: Watch) {
    let status = watch.status
    let since = status.behindSinceTime?.localText.map { " since \($0)" } ?? ""
    let held = "\(Quantity.count(status.heldRemovals, "removal")) held back"
    self.init(
      title: "A copy is behind",
      lines: ["\(watch.names.title().brief) on \(watch.peer.briefText)\(since)"]
        + (status.heldRemovals > 0 ? ["\(held)"] : []) + ["See: nearpeer status"], isStanding: true)
  }

  init(endOf transfer: Transfer, _ error: NearbyError) {
    self.init(
      title: "A copy is no longer kept current",
      lines: [
        "\(transfer.offer.title.brief) on \(transfer.peer.briefText)", TerminalText(sentence: error.message),
      ])
  }

  init(message: ReceivedMessage, of transfer: Transfer) {
    self.init(
      title: "Message", lines: ["From \(transfer.peer.briefText):", TerminalText(verbatim: message.excerpt)],
      buttons: [.copy])
    guard let address = message.address else { return }
    buttons.append(.open)
    if !message.excerpt.hasPrefix(address.prefix(DesktopLimits.addressShown)) {
      lines.insert("Open leads to \(address.prefix(DesktopLimits.addressShown))", at: 1)
    }
  }
}

extension RemoteDevice {
  fileprivate var briefText: TerminalText {
    "\(TerminalText(name).shortened(to: DesktopLimits.nameColumns, ellipsis: "…")) (\(tag))"
  }
}

extension TerminalText {
  fileprivate var brief: TerminalText { shortened(to: DesktopLimits.offerColumns, ellipsis: "…") }
}
