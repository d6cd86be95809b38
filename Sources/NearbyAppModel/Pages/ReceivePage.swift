import Nearby
import NearbyFrontEnd
import NearbyService
import NearbySystem
import NearbyTerminal

extension AppState {
  var receivePage: Page {
    let running = programs.filter(\.isReceiver).flatMap(\.transfers).filter { $0.state == .running }
    var page = Page(
      .receive,
      questions.map { Group(id: "question \($0.number)", rows: [row(asking: $0)]) } + [
        Group(id: "running", title: "Arriving", rows: running.map(row(running:))),
        Group(id: "receiver", rows: [switchRow] + settingRows),
        Group(id: "ways", title: "Also Receive From", rows: wayRows),
        Group(id: "trusted", title: "Trusted Devices", rows: trustedRows + [pairingRow]),
      ])
    page.needsAttention = !questions.isEmpty
    return page
  }

  var reminder: Row? {
    guard let first = questions.first else { return nil }
    let others = questions.count > 1 ? " (and \(questions.count - 1) more)" : ""
    var row = Row(
      id: "reminder", icon: "folder-download-symbolic", "\(first.peer.device.name)",
      [Line(first.wish + "\(others)", .plain, height: 1)])
    row.buttons = [Button("Review", .show(.receive), .suggested)]
    return row
  }

  private func row(asking question: TransferStatus) -> Row {
    let (number, peer, isPairing) = (question.number, question.peer.device, question.kind == .pair)
    var row = Row(
      id: "question", icon: isPairing ? "channel-secure-symbolic" : "folder-download-symbolic", peer.text,
      [Line(question.wish, .plain, height: 3)])
    for line in question.lines.dropFirst() {
      // By bytes, since a name can begin with a mark that would make one character with the last space.
      if case let indent = "    ".utf8, line.utf8.starts(with: indent) {
        let name = String(decoding: line.utf8.dropFirst(indent.count), as: UTF8.self)
        row.footer.append(Line(TerminalText(sentence: name), height: 1))
      } else {
        // An older receiver does not say which are warnings, so none is shortened.
        row.lines += Line.term(line, isWarning: question.warnings?.contains(line) ?? true)
      }
    }
    if isPairing { row.lines.append(Line("Pair only if the other device shows the same code.")) }
    var yes = Button(
      isPairing ? "Pair" : "Accept",
      spoken: isPairing ? "Confirm pairing with \(peer.name)" : "Accept from \(peer.name)",
      .accept(number), .suggested)
    yes.isEnabled = steadyQuestions.contains(number)
    row.answers = [Button("Decline", spoken: "Decline \(peer.name)", .decline(number)), yes]
    return row
  }

  private func row(running transfer: TransferStatus) -> Row {
    let peer = transfer.peer.device
    let what = transfer.names.map { BytePath($0) }.title(others: transfer.otherNames)
    var row = Row(id: "\(transfer.number)", icon: "folder-download-symbolic", "\(peer.name)")
    switch transfer.kind {
    case .files:
      row.body = [Line(what, .plain, height: 1), Line(done: transfer.doneBytes, of: transfer.totalBytes)]
      row.progress = transfer.totalBytes.map { Double(transfer.doneBytes) / Double(max($0, 1)) }
    case .pair:
      row.body =
        [Line("Waiting for it to confirm the code")]
        + (transfer.code.map { [Line("Code \($0.prefix(3)) \($0.dropFirst(3))", .code)] } ?? [])
    case .text, .read: row.body = transfer.lines.map { Line(TerminalText(sentence: $0), height: 2) }
    }
    row.buttons = [Button("Cancel", spoken: "Cancel from \(peer.name)", .cancel(transfer.number))]
    return row
  }

  private var switchRow: Row {
    let byHand = receivers.isEmpty ? [] : [Line("A receiver that was started by hand is running.")]
    var lines: [Line] =
      switch unit {
      case nil: []
      case .off: byHand.isEmpty ? [Line("Off. Nobody can send to this computer.")] : byHand
      case .on(let lasts):
        [Line(lasts ? "On, now and at each login, also with this window closed." : "On, until you log out.")]
      case .failing where settingsProblem != nil: [Line("It has stopped.", .failure)]
      case .failing:
        [
          Line("It has stopped. Check that its folder is there, and turn it off and on.", .failure),
          Line("The reason is in: journalctl --user -u \(ReceiverUnit.name)"),
        ]
      case .notInstalled:
        [Line("The background receiver is not installed. Install the package nearby.", .warning)] + byHand
      case .unavailable:
        [Line("This needs systemd. Without it, have your desktop start: nearrecv --ask", .warning)] + byHand
      }
    if needsRestart, receivers.contains(where: { !$0.transfers.isEmpty }) {
      lines.append(Line("Your change takes effect after the present transfers."))
    }
    var row = Row(id: "switch", "Receive from nearby devices", lines + (settingsProblem ?? []))
    row.toggle = Row.Switch(
      subject: .receiving, isOn: turning[.receiving] ?? (unit?.isMeantToRun == true),
      isEnabled: unit == .off || unit?.isMeantToRun == true)
    return row
  }

  private var settingRows: [Row] {
    guard let settings else { return [] }
    var name = Row(id: "name", "Name", [Line("\(settings.name)", height: 1)])
    name.buttons = [Button("Rename", .rename, .icon("document-edit-symbolic"))]
    var folder = Row(
      id: "folder", "Save in", [Line("\(bytes: folders.abbreviating(settings.folder).bytes)", height: 1)])
    folder.buttons = [Button("Choose another folder", .pick(.destination), .icon("folder-open-symbolic"))]

    let visibility = receivers.first?.visible.flatMap(Receiver.Visibility.init) ?? settings.visibility
    var reach = Row(id: "reach", "Who can see it", receivers.prefix(1).map { Line($0.reach.asSentence) })
    if let receiver = receivers.first, receiver.isOnStrangeNetwork, receiver.closedOn != [] {
      reach.lines.append(
        Line("This network is new to it. Choose Everyone to let others here see it and ask.", .plain))
    }
    let choices: [(Receiver.Visibility, String)] = [
      (.everyone, "Everyone"), (.trusted, "Trusted"), (.off, "Nobody"),
    ]
    reach.answers = choices.map { Button($1, .setVisibility($0), .choice(isChosen: $0 == visibility)) }
    return [name, folder, reach]
  }

  private var wayRows: [Row] {
    guard let settings else { return [] }
    return ReceiverSettings.Way.allCases.map { way in
      var row =
        switch way {
        case .localSend: Row(id: "localsend", "LocalSend", [Line("An app for phones and other computers")])
        case .quickShare:
          Row(id: "quickshare", "Quick Share", [Line("Built into Android. It must be on this network.")])
        }
      row.toggle = Row.Switch(subject: .way(way), isOn: turning[.way(way)] ?? settings.ways.contains(way))
      return row
    }
  }

  private var trustedRows: [Row] {
    var seen: Set<DeviceID> = []
    return known.entries.filter { $0.isTrusted && seen.insert($0.id).inserted }.map { entry in
      let name = entry.name ?? entry.id.short
      var row = Row(
        id: entry.id.description, icon: "computer-symbolic", "\(name)",
        [Line(facts: [entry.id.short, entry.ownFolder?.words])])
      row.buttons = [Button("Forget", spoken: "Forget \(name)", .forget(entry.id))]
      return row
    }
  }

  private var pairingRow: Row {
    let words: TerminalText =
      awaitsPairing
      ? "Waiting. On the other computer, choose Pair beside this one."
      : "What a paired device sends is saved without asking."
    var row = Row(id: "pairing", "Pair a device", [Line(words, awaitsPairing ? .plain : .dim)])
    var button = Button(awaitsPairing ? "Stop Waiting" : "Wait for Pairing", .awaitPairing(!awaitsPairing))
    button.isEnabled = awaitsPairing || receivers.contains { $0.visible != Receiver.Visibility.off.rawValue }
    row.answers = [button]
    return row
  }
}

extension TransferStatus {
  /// What it asks, without who does: `Offers photos (3 files, 1.50 MB)`.
  fileprivate var wish: TerminalText {
    let (line, who) = ((lines.first ?? "").utf8, (peer.device.text.plain + " ").utf8)
    return String(decoding: line.dropFirst(line.starts(with: who) ? who.count : 0), as: UTF8.self).asSentence
  }
}

extension ReceiverUnit.State {
  var isMeantToRun: Bool { if case .on = self { true } else { self == .failing } }
}
