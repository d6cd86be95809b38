import NearbyTerminal

/// All that the window shows. Every text in it is plain, and has come through `TerminalText`.
package struct Screen: Equatable, Sendable {
  package var pages: [Page]
  /// What waits for an answer, for the pages that do not show it.
  package var reminder: Row?
  package var dialog: Dialog?
}

package struct Page: Equatable, Sendable {
  package enum Name: String, CaseIterable, Sendable {
    case send = "Send"
    case receive = "Receive"
    case past = "Look Back"
  }

  package let name: Name
  package let groups: [Group]
  package var needsAttention: Bool = false

  /// A group with no rows is left out.
  init(_ name: Name, _ groups: [Group]) {
    (self.name, self.groups) = (name, groups.filter { !$0.rows.isEmpty })
  }
}

package struct Group: Equatable, Identifiable, Sendable {
  package let id: String
  package var title: String?
  package var rows: [Row]
}

/// One thing on the screen. It keeps its widgets, and so the focus, for as long as its `id` is the same.
package struct Row: Equatable, Identifiable, Sendable {
  package struct Switch: Equatable, Sendable {
    package let subject: Action.Switched
    package let isOn: Bool
    package var isEnabled: Bool = true
  }

  package let id: String
  /// The name of a symbolic icon.
  package var icon: String?
  package var title: String
  package var lines: [Line]
  /// Across the row, below its title and buttons.
  package var body: [Line] = []
  package var progress: Double?
  /// The modules of a QR code, true for dark.
  package var picture: [[Bool]]?
  package var toggle: Switch?
  /// Beside the title.
  package var buttons: [Button] = []
  /// Across the row, below its lines.
  package var answers: [Button] = []
  /// Below the answers, which no length of it can then push out of view.
  package var footer: [Line] = []
  /// Where files go that are dropped on it.
  package var target: Target?

  init(id: String, icon: String? = nil, _ title: TerminalText, _ lines: [Line] = []) {
    (self.id, self.icon, self.title, self.lines) = (id, icon, title.plain, lines)
  }
}

package struct Line: Equatable, Sendable {
  package enum Tone: Sendable { case plain, dim, success, warning, failure, code, address }

  package let text: String
  package let tone: Tone
  /// The most lines that it may wrap to, if a peer has a say in its length. Its middle gives way.
  package let height: Int?

  init(_ text: TerminalText, _ tone: Tone = .dim, height: Int? = nil) {
    (self.text, self.tone, self.height) = (text.plain, tone, height)
  }
}

package struct Button: Equatable, Sendable {
  package enum Style: Equatable, Sendable {
    case plain, suggested
    /// It shows only this icon.
    case icon(String)
    /// One of several, of which one is chosen.
    case choice(isChosen: Bool)
  }

  package let label: String
  /// What a screen reader says, which tells it from the same button of other rows.
  package let spoken: String
  package let action: Action
  package let style: Style
  package var isEnabled: Bool = true

  init(_ label: String, spoken: TerminalText? = nil, _ action: Action, _ style: Style = .plain) {
    (self.label, self.spoken, self.action, self.style) = (label, spoken?.plain ?? label, action, style)
  }
}

/// A question. Its answer is an `Action.reply`.
package struct Dialog: Equatable, Identifiable, Sendable {
  package enum Entry: Equatable, Sendable {
    case text(String)
    case secret
  }

  package var id: Int = 0
  package let heading: String
  package let lines: [Line]
  /// Nil if it only tells.
  package let yes: String?
  package var isDestructive: Bool = false
  package var entry: Entry?

  init(
    _ heading: TerminalText, _ lines: [Line] = [], yes: String?, isDestructive: Bool = false,
    entry: Entry? = nil
  ) {
    (self.heading, self.lines, self.yes) = (heading.plain, lines, yes)
    (self.isDestructive, self.entry) = (isDestructive, entry)
  }
}
