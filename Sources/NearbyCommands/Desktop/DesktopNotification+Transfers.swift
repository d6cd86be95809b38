import Nearby
import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// The wording of a receiver's notifications.
extension DesktopNotification {
  init(askingAbout transfer: Transfer) {
    self.init(
      title: "Accept?", lines: transfer.consentDetails,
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
      title: "Receiving", lines: ["\(transfer.offer.headline) from \(transfer.peer.text)"],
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
      lines: ["\(transfer.offer.headline) from \(transfer.peer.text)"], buttons: paths.isEmpty ? [] : [.show])
    guard let first = paths.first else { return }
    lines.append(
      paths.count == 1 ? "Saved as \(bytes: first.bytes)" : "Saved in \(bytes: first.parent.bytes)")
  }

  init(failureOf transfer: Transfer, _ error: NearbyError) {
    self.init(
      title: "Not received",
      lines: ["\(transfer.offer.headline) from \(transfer.peer.text)", TerminalText(sentence: error.message)])
  }

  init(message: ReceivedMessage, of transfer: Transfer) {
    self.init(
      title: "Message", lines: ["From \(transfer.peer.text):", TerminalText(verbatim: message.excerpt)],
      buttons: message.address == nil ? [.copy] : [.copy, .open])
  }
}
