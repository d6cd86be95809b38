import Nearby
import NearbyFrontEnd
import NearbyQuickShare
import NearbyService
import NearbySystem
import NearbyTerminal

extension AppState {
  var sendPage: Page {
    var seen = Set(devices.map(\.key))
    // One that has gone stays for as long as there is something to say of it.
    let listed = devices + activities.compactMap(\.device).filter { seen.insert($0.key).inserted }
    return Page(
      .send,
      [
        Group(id: "chosen", rows: [chosenRow]), Group(id: "phone", rows: phoneRows),
        Group(
          id: "devices", title: "Devices Nearby", rows: listed.isEmpty ? nobodyRows : listed.flatMap(rows)),
      ])
  }

  private var chosenRow: Row {
    var row = Row(
      id: "chosen", icon: "document-send-symbolic", "What would you like to send?",
      [Line("Drop files or folders on a device, or choose them first.")])
    row.answers = [
      Button("Files…", spoken: "Choose files", .pick(.files)),
      Button("Folders…", spoken: "Choose folders", .pick(.folders)), Button("Paste", .paste),
    ]
    guard let chosen else { return row }
    let (icon, title): (String, TerminalText) =
      switch chosen {
      case .files(let paths): ("folder-documents-symbolic", paths.title())
      case .text(let text): ("format-justify-left-symbolic", "“\(Self.start(of: text))”")
      case .picture: ("image-x-generic-symbolic", "A picture")
      }
    (row.icon, row.title, row.lines) = (icon, title.plain, [Line("Ready to send. Choose where it goes.")])
    row.buttons = [Button("Clear", .clear, .icon("edit-clear-symbolic"))]
    return row
  }

  private static func start(of text: String) -> TerminalText {
    TerminalText(
      verbatim: Launcher.preview(of: text).excerpt.split(whereSeparator: \.isWhitespace).joined(
        separator: " "))
  }

  private func sendButton(to target: Target, named name: TerminalText) -> Button {
    Button(
      chosen == nil ? "Send…" : "Send", spoken: "Send to \(name)", .send(to: target),
      chosen == nil ? .plain : .suggested)
  }

  private func rows(of seen: RemoteDevice) -> [Row] {
    let (device, target) = (known.recognising(seen), Target.device(seen.key))
    let isComputer = device.protocolName == .nearby
    let tone: Line.Tone = device.rememberedNamesake != nil || device.isUnencrypted ? .warning : .dim
    var row = Row(
      id: seen.key, icon: isComputer ? "computer-symbolic" : "phone-symbolic", "\(device.name)",
      [Line(facts: [device.id?.short, device.remark], tone)])
    row.target = target
    if isComputer, !device.isTrusted {
      row.buttons = [Button("Pair", spoken: "Pair with \(device.name)", .pair(with: target))]
    }
    row.buttons.append(sendButton(to: target, named: "\(device.name)"))
    return rows(row, showing: activities.filter { $0.target == target })
  }

  private var phoneRows: [Row] {
    var row = Row(id: "phone", icon: "phone-symbolic", "A phone", [Line("With no app")])
    row.target = .phone
    row.buttons = [
      Button("Receive", spoken: "Receive from a phone", .receiveFromPhone),
      sendButton(to: .phone, named: "a phone"),
    ]
    return rows(row, showing: activities.filter { $0.target == .phone })
  }

  /// The first activity shows on the row itself, and each further one on a copy of it.
  private func rows(_ idle: Row, showing activities: [Activity]) -> [Row] {
    guard !activities.isEmpty else { return [idle] }
    let name = TerminalText(verbatim: idle.title)
    return activities.enumerated().map { index, activity in
      var row = Row(id: index == 0 ? idle.id : "\(idle.id) \(activity.number)", icon: idle.icon, name)
      (row.target, row.progress, row.picture) = (idle.target, activity.progress, activity.picture)
      (row.lines, row.body) = (idle.lines, activity.invitation + activity.lines)
      row.footer = activity.directions
      switch activity.ending {
      case nil where activity.isPage || activity.route == .scan && activity.transfers.isEmpty:
        row.buttons = [Button("Stop", spoken: "Stop showing the code", .stop(activity.number))]
        guard let route = activity.route, activity.transfers.isEmpty else { break }
        row.answers = [(Chosen.Route.page, "Any Phone"), (.scan, "Quick Share")].map {
          Button($1, .reroute(activity.number, by: $0), .choice(isChosen: $0 == route))
        }
      case nil: row.buttons = [Button("Cancel", spoken: "Cancel for \(name)", .stop(activity.number))]
      case .failed:
        row.answers = [
          Button("Dismiss", spoken: "Dismiss for \(name)", .dismiss(activity.number)),
          Button("Try Again", spoken: "Try \(name) again", .retry(activity.number)),
        ]
      case .done, .stopped:
        row.buttons =
          devices.contains { .device($0.key) == idle.target } || idle.target == .phone
          ? idle.buttons : [Button("Dismiss", spoken: "Dismiss for \(name)", .dismiss(activity.number))]
      }
      return row
    }
  }

  private var nobodyRows: [Row] {
    let advice = Line(
      "On the other computer, open Nearby and turn on Receive. A phone shows while it has LocalSend, or Quick Share’s receive screen, open."
    )
    let isOver = findings != nil || lookingProblem != nil
    var row = Row(
      id: "nobody", icon: "system-search-symbolic", isOver ? "Nobody is nearby" : "Looking for devices…",
      lookingProblem ?? [advice])
    if isOver { row.buttons = [Button("Check Again", .lookAgain, .icon("view-refresh-symbolic"))] }
    let reasons = (findings ?? []).filter(\.mayHideDevices)
    return [row]
      + reasons.enumerated().map { index, finding in
        Row(
          id: "finding \(index)", icon: "dialog-warning-symbolic",
          finding.verdict == .problem ? "This is in the way" : "This may be why",
          [
            Line(
              finding.subject == .multicast
                ? finding.message.asSentence : TerminalText(sentence: finding.message), .plain, height: 5)
          ]
            + (finding.windowAdvice.map { [Line($0.asSentence)] } ?? []))
      }
  }
}

/// The words around a page's code.
extension Activity {
  fileprivate var invitation: [Line] {
    if route == .scan, picture != nil {
      return [Line("Scan this with the camera of an Android phone on this network.", .plain)]
    }
    guard endpoint != nil else { return [] }
    return [
      Line(
        "Scan this with its camera to \(purpose == .upload ? "send to this computer" : "get the files").",
        .plain)
    ]
  }

  fileprivate var directions: [Line] {
    guard let url = endpoint?.url else { return [] }
    let address = [Line("The phone must be on this network. Or open:"), Line("\(url)", .address)]
    guard let fingerprint = endpoint?.certificate?.fingerprint else { return address }
    return address + [
      Line(
        "Its browser will warn of the certificate, which this computer made. Choose Advanced, and go on. To be sure, compare its fingerprint:"
      ),
      Line("\(fingerprint.hex)", .address),
    ]
  }
}
