import Nearby
import NearbyFrontEnd
import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyTransfer

extension AppState {
  var pastPage: Page {
    let nothing = Row(
      id: "nothing", icon: "document-open-recent-symbolic", "Nothing yet",
      [Line("What you send and receive is listed here.")])
    let entries = rows(of: history, .history, row(for:))
    var page = Page(
      .past,
      [
        Group(id: "mirrors", title: "Mirrors", rows: watches.map(row(for:))),
        Group(id: "history", title: "Sent and Received", rows: entries.isEmpty ? [nothing] : entries),
        Group(id: "trash", title: "Replaced and Removed", rows: rows(of: trash, .trash, row(for:))),
      ])
    page.needsAttention = watches.contains { $0.heldRemovals > 0 || !$0.running }
    return page
  }

  private func rows<Element>(of excerpt: Excerpt<Element>, _ list: Action.List, _ row: (Element) -> Row)
    -> [Row]
  {
    if let problem = excerpt.problem {
      return [Row(id: "problem", icon: "dialog-warning-symbolic", "This cannot be listed", problem)]
    }
    var more = Row(id: "more", "Older ones")
    more.buttons = [
      Button(
        "Show More", spoken: "Show more of the \(list == .history ? "history" : "trash")", .showMore(list))
    ]
    return excerpt.elements.map(row) + (excerpt.hasMore ? [more] : [])
  }

  private func row(for watch: WatchStatus) -> Row {
    let (what, peer) = (watch.names.map { BytePath($0) }.title(), watch.peer.device.name)
    let (words, tone): (String, Line.Tone) =
      !watch.running
      ? ("Not running", .failure)
      : watch.isCurrent
        ? ("Current", .success)
        : watch.isSending
          ? ("Sending changes", .success) : (watch.isAway ? "Waiting for it to be back" : "Behind", .warning)
    let since = watch.isCurrent ? nil : watch.lastCurrentTime?.shortText.map { "last current \($0)" }
    var row = Row(
      id: "\(watch.number) \(watch.peer.device.key)", icon: "emblem-synchronizing-symbolic", what,
      [Line("To \(peer)", height: 1), Line(facts: [words, since], tone)])
    row.buttons = [Button("End…", spoken: "End the mirror of \(what)", .endWatch(watch.number))]
    if watch.heldRemovals > 0 {
      row.lines.append(
        Line("\(Quantity.count(watch.heldRemovals, "removal")) held back, as too many", .warning))
      row.answers = [Button("Allow the Removals…", .release(watch.number))]
    }
    return row
  }

  private func row(for entry: HistoryEntry) -> Row {
    let isIncoming = entry.direction == .incoming
    let (verb, tone): (String, Line.Tone) =
      switch entry.outcome {
      case .done: (isIncoming ? "Received" : "Sent", .dim)
      case .declined: ("Declined,", .warning)
      case .cancelled: ("Cancelled,", .warning)
      case .failed: ("Failed,", .failure)
      }
    let what = entry.paths.isEmpty ? "A message" : entry.paths.title(others: entry.otherPathCount)
    let changes = [(entry.replacedCount, "replaced"), (entry.removedCount, "removed")].filter { $0.0 > 0 }
      .map { "\(NumberText.grouped($0)) \($1)" }
    var row = Row(
      id: "\(entry.time.milliseconds) \(entry.peer.key) \(what)",
      icon: isIncoming ? "folder-download-symbolic" : "document-send-symbolic", what,
      [
        Line("\(verb) \(isIncoming ? "from" : "to") \(entry.peer.name)", tone, height: 1),
        Line(facts: [entry.time.shortText, entry.paths.isEmpty ? nil : Quantity.bytes(entry.bytes)]),
      ] + (changes.isEmpty ? [] : [Line(facts: changes)]))
    if entry.outcome == .failed, let reason = entry.reason {
      row.lines.append(Line(TerminalText(sentence: reason), height: 2))
    }
    // Only what was saved here is known by its whole path.
    if isIncoming, let first = entry.paths.first, first.isAbsolute {
      if entry.paths.count == 1 {
        row.buttons = [
          Button("Open", spoken: "Open \(what)", .open(first), .icon("adw-external-link-symbolic"))
        ]
      }
      row.buttons.append(
        Button(
          "Show in Folder", spoken: "Show \(what) in its folder", .showInFolder(entry.paths),
          .icon("folder-symbolic")))
    }
    if let text = entry.text {
      let (excerpt, address) = Launcher.preview(of: text)
      row.lines.insert(
        Line(
          TerminalText(sentence: excerpt.split(whereSeparator: \.isNewline).joined(separator: " ")), .plain,
          height: 3), at: 0)
      if let address, entry.paths.isEmpty {
        row.footer = [Line("Open leads to \(address.prefix(AppLimits.addressShown))", height: 3)]
        row.buttons.append(
          Button(
            "Open", spoken: "Open the address", .openAddress(address), .icon("adw-external-link-symbolic")))
      }
      row.buttons.append(Button("Copy", spoken: "Copy the message", .copy(text), .icon("edit-copy-symbolic")))
    }
    return row
  }

  private func row(for version: EarlierVersion) -> Row {
    let name = [version.path].title()
    var row = Row(
      id: "\(version.time.milliseconds) \(version.path)", icon: "user-trash-symbolic", name,
      [
        Line(
          "\(version.isRemoved ? "Removed from" : "Replaced in") \(bytes: folders.abbreviating(version.path.parent).bytes)",
          height: 2),
        Line(facts: [version.time.shortText, Quantity.bytes(version.size)]),
      ])
    row.buttons = [Button("Restore", spoken: "Restore \(name)", .restore(version))]
    return row
  }
}
