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

  enum Kind: Sendable {
    /// It stays until it is answered.
    case question
    /// These stay until they are withdrawn or dismissed.
    case progress, alarm
    case news
  }

  enum Volume: Sendable {
    /// It should interrupt nobody.
    case quiet
    case normal
    /// The user has asked to see its buttons.
    case recalled
  }

  /// Who and what, in a few words.
  var title: TerminalText
  var lines: [TerminalText]
  /// GNOME gives Enter to the first once the pointer has crossed it, so that must do no harm.
  var buttons: [Button] = []
  /// What to type in place of the buttons, for a desktop that has none.
  var commands: String?
  var kind: Kind = .news
  var volume: Volume = .normal
  /// From 0 to 1.
  var progress: Double?
}
