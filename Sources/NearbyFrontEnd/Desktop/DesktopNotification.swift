import NearbyTerminal

/// What one notification shows.
struct DesktopNotification: Sendable {
  /// None is ever the specification's `default`, which a click anywhere on the notification would press.
  enum Button: String, Sendable {
    case accept, decline, always, pair, cancel, open, show, copy

    var label: String {
      self == .show ? "Show in folder" : rawValue.prefix(1).uppercased() + rawValue.dropFirst()
    }
  }

  /// Never a peer's text: servers differ on whether it is markup.
  var title: String
  var lines: [TerminalText]
  var buttons: [Button] = []
  /// What to type in place of the buttons, for a desktop that has none.
  var commands: String?
  /// Whether it stays until it is withdrawn.
  var isStanding: Bool = false
  /// From 0 to 1.
  var progress: Double?

  /// The text, for a server that does or does not read markup and offer buttons.
  func body(asMarkup: Bool, hasButtons: Bool) -> String {
    let entities: [Unicode.Scalar: String] = asMarkup ? ["&": "&amp;", "<": "&lt;", ">": "&gt;"] : [:]
    let advice = hasButtons ? nil : commands.map { "Run: " + $0 }
    let text = (lines.map(\.plain) + [advice].compactMap { $0 }).joined(separator: "\n")
    // sd-bus refuses a string with a noncharacter in it.
    return text.unicodeScalars.map {
      entities[$0] ?? ($0.properties.isNoncharacterCodePoint ? "\u{FFFD}" : String($0))
    }
    .joined()
  }
}
