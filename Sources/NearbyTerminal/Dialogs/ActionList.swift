/// A list that changes while the user watches, with a key for each thing that can be done to a row.
package struct ActionList: Sendable {
  package struct Row: Sendable {
    /// What makes it the same row when the list changes.
    package let id: Int
    package let lines: [TerminalText]
    /// Words, each chosen by its first letter.
    package let actions: [Choice]

    package init(id: Int, lines: [TerminalText], actions: [Choice]) {
      self.id = id
      self.lines = lines
      self.actions = actions
    }
  }

  package let heading: [TerminalText]
  package let rows: [Row]

  package init(heading: [TerminalText], rows: [Row]) {
    self.heading = heading
    self.rows = rows
  }
}

/// An action list being used. One key acts, so for a moment after the highlighted row has left, its keys are
/// dropped: they were meant for it.
struct ActionListDialog: Dialog {
  private var list: ActionList
  private var highlighted: Int?
  private var dropped: (actions: [Choice], until: ContinuousClock.Instant) = ([], .now)

  init(highlighting row: ActionList.Row?) {
    list = ActionList(heading: [], rows: row.map { [$0] } ?? [])
    highlighted = row?.id
  }

  private var position: Int? { list.rows.firstIndex { $0.id == highlighted } }

  mutating func replace(with latest: ActionList) {
    let before = position.map { list.rows[$0] }
    list = latest
    guard position == nil else { return }
    if let before { dropped = (before.actions, .now + TerminalLimits.replacementDelay) }
    highlighted = list.rows.first?.id
  }

  mutating func press(_ key: Key) -> Result<(action: Choice, row: ActionList.Row), ConsoleError>? {
    if [.escape, .endOfInput, .text("q")].contains(key) { return .failure(.dismissed) }
    guard let position else { return nil }
    switch key {
    case .up: highlighted = list.rows[max(0, position - 1)].id
    case .down: highlighted = list.rows[min(list.rows.count - 1, position + 1)].id
    case .text(let letter):
      let row = list.rows[position]
      guard let action = row.actions.first(where: { $0.word.unicodeScalars.first == letter }),
        !dropped.actions.contains(action) || dropped.until <= .now
      else { return nil }
      return .success((action, row))
    default: break
    }
    return nil
  }

  func lines(on canvas: Canvas) -> [TerminalText] {
    let heading = Array(list.heading.flatMap { $0.wrapped(to: canvas.columns) }.prefix(canvas.rows / 3))
    let room = max(1, canvas.rows - heading.count - 1)
    let blocks = list.rows.map { row in
      let pointer = row.id == highlighted ? canvas.symbols.pointer.styled(.accent) : " "
      // Only a row's first line starts at the margin, so that no wrapped name can pass for a row.
      return row.lines.flatMap { $0.wrapped(to: max(1, canvas.columns - 4)) }.enumerated().map {
        index, line in
        (index == 0 ? pointer + " " : "    ") + line
      }
    }
    // The highlighted row is shown from its start, which says who is asking.
    var shown = blocks[...]
    while let position, shown.startIndex < position, shown[...position].joined().count > room {
      shown.removeFirst()
    }
    let actions = position.map { list.rows[$0].actions } ?? []
    let hints: [TerminalText] =
      actions.map { "\($0.word.prefix(1)) \($0.word)" }
      + (list.rows.count > 1 ? ["\(canvas.symbols.arrowKeys) move"] : []) + ["q quit"]
    return heading + shown.joined().prefix(room)
      + [TerminalText(joining: hints, separator: canvas.symbols.separator).styled(.dim)]
  }
}
