import NearbyDBus
import NearbyTerminal

/// How one notification server behaves, and so what it must be sent. It does no I/O.
struct NotificationHabits: Sendable {
  /// What a click on a notification itself leads to. It never answers anything.
  enum Click: Sendable {
    /// The server does as it likes. GNOME opens the window.
    case leftToServer
    case showsButtons
    case opensWindow
  }

  private enum Server: String {
    case gnome = "gnome-shell"
    case plasma = "Plasma"
    case mako, dunst
  }

  static let clickAction: String = "default"

  let click: Click

  private let server: Server?
  private let capabilities: Set<String>
  private let hasWindow: Bool

  init(ofServerNamed name: String?, capabilities: Set<String>, hasWindow: Bool) {
    (server, self.capabilities, self.hasWindow) = (name.flatMap(Server.init), capabilities, hasWindow)
    click =
      switch server {
      case .gnome where !hasWindow: .showsButtons
      case .mako where hasWindow: .opensWindow
      default: .leftToServer
      }
  }

  /// Whether a notification can wait in a list, from where it can be answered, without getting in the way.
  var hasList: Bool { server == .gnome || server == .plasma }

  /// The arguments of `Notify`. `isHeld` says that this process stays, to hear of clicks and to withdraw it.
  func arguments(for notification: DesktopNotification, replacing old: BusValue?, isHeld: Bool) -> [BusValue]
  {
    let buttons = capabilities.contains("actions") ? notification.buttons : []
    var actions = buttons.flatMap { [$0.rawValue, $0.label] }
    if !buttons.isEmpty, click != .leftToServer { actions += [Self.clickAction, "Show"] }

    var hints: [String: BusValue] = [
      "category": .string("transfer"), "urgency": .byte(urgency(of: notification)),
    ]
    // GNOME drops an application's notifications when their sender ends.
    if isHeld || server != .gnome { hints["desktop-entry"] = .string(WindowLauncher.applicationID) }
    // Plasma lists only what has a launcher or a notifyrc file.
    if server == .plasma, !hasWindow { hints["x-kde-appname"] = .string("nearby") }
    // Otherwise a click on this one, or on another, would close it. Plasma would also drop its buttons when it expires.
    if hasList, !buttons.isEmpty { hints["resident"] = .bool(true) }
    hints["value"] = notification.progress.map { .int32(Int32($0 * 100)) }
    if old != nil || notification.volume == .quiet { hints["suppress-sound"] = .bool(true) }

    return [
      .string(sourceName(of: notification)), old ?? .uint32(0), .string("folder-download"),
      .string(title(of: notification)), .string(body(of: notification)), .strings(actions),
      .properties(hints),
      .int32(timeout(of: notification)),
    ]
  }

  /// GNOME keeps three notifications under each name, and evicts the oldest for a fourth.
  private func sourceName(of notification: DesktopNotification) -> String {
    guard server == .gnome else { return "Nearby" }
    return switch notification.kind {
    case .question: "Nearby offers"
    case .progress: "Nearby transfers"
    case .alarm, .news: "Nearby"
    }
  }

  /// Only the user's own click makes one critical, as that passes Do Not Disturb.
  private func urgency(of notification: DesktopNotification) -> UInt8 {
    switch notification.volume {
    case .recalled: 2
    // Plasma shows a low one all the same, and then leaves it out of its list.
    case .quiet where server != .plasma: 0
    case .quiet, .normal: 1
    }
  }

  /// In milliseconds. 0 is never, and -1 the server's choice.
  private func timeout(of notification: DesktopNotification) -> Int32 {
    if server == .plasma, notification.kind == .question, notification.volume == .quiet { return 1 }
    return notification.kind == .news ? -1 : 0
  }

  /// A title is plain text, but a server that is not known here may take it for markup.
  private func title(of notification: DesktopNotification) -> String {
    notification.title.plain.forBus(replacing: server == nil ? ["&": "+", "<": "‹", ">": "›"] : [:])
  }

  private func body(of notification: DesktopNotification) -> String {
    var lines = notification.lines.map(\.plain)
    // mako and dunst take actions, but hide them behind a mouse button or a menu that may not be set up.
    if !capabilities.contains("actions") || server == .mako || server == .dunst,
      let commands = notification.commands
    {
      lines.append("Run: " + commands)
      // mako cuts off all but a few lines. Either way leads to the whole question.
      if server == .mako, notification.kind == .question {
        lines.insert(click == .opensWindow ? "Click to answer" : "To answer: nearpeer status", at: 0)
      }
    }
    let entities: [Unicode.Scalar: String] = ["&": "&amp;", "<": "&lt;", ">": "&gt;"]
    return lines.joined(separator: "\n").forBus(
      replacing: capabilities.contains("body-markup") ? entities : [:])
  }
}

extension String {
  /// sd-bus refuses a string with a noncharacter in it.
  fileprivate func forBus(replacing replacements: [Unicode.Scalar: String]) -> String {
    unicodeScalars.map {
      replacements[$0] ?? ($0.properties.isNoncharacterCodePoint ? "\u{FFFD}" : String($0))
    }
    .joined()
  }
}
