extension TerminalText {
  /// One character with its style.
  private typealias Cell = (character: Character, style: TextStyle)

  /// The columns that the text takes on a terminal, in any script and under any locale.
  public var width: Int {
    runs.reduce(0) { total, run in run.text.reduce(total) { $0 + $1.displayWidth } }
  }

  /// The text, followed by enough spaces to take `columns`.
  package func padded(to columns: Int) -> TerminalText {
    self + .spaces(columns - width)
  }

  /// The text, after enough spaces to take `columns`.
  func rightAligned(to columns: Int) -> TerminalText {
    .spaces(columns - width) + self
  }

  static func spaces(_ count: Int) -> TerminalText {
    TerminalText(safe: String(repeating: " ", count: max(0, count)))
  }

  /// As much of the start as fits.
  func prefix(columns: Int) -> TerminalText {
    width <= columns ? self : TerminalText(cells: Self.take(columns, of: cells))
  }

  /// As much of the end as fits.
  func suffix(columns: Int) -> TerminalText {
    width <= columns ? self : TerminalText(cells: Self.take(columns, of: cells.reversed()).reversed())
  }

  /// Gives up the middle, since the end of a name (its number, its extension) tells as much as the start.
  package func shortened(to columns: Int, ellipsis: TerminalText) -> TerminalText {
    guard width > columns else { return self }
    let room = columns - ellipsis.width
    guard room >= 2 else { return prefix(columns: columns) }
    let end = suffix(columns: room / 2)
    return prefix(columns: room - end.width) + ellipsis + end
  }

  /// Breaks the text into lines that fit, at spaces where it can.
  func wrapped(to columns: Int) -> [TerminalText] {
    cells.split(omittingEmptySubsequences: false) { $0.character == "\n" }.flatMap { paragraph in
      var lines: [TerminalText] = []
      var rest = paragraph
      repeat {
        var line = rest.prefix(max(1, Self.take(columns, of: rest).count))
        if line.endIndex < rest.endIndex,
          let space = rest[...line.endIndex].lastIndex(where: { $0.character == " " }),
          rest[..<space].contains(where: { $0.character != " " })
        {
          line = rest[..<space]
        }
        lines.append(TerminalText(cells: Array(line)))
        rest = rest[line.endIndex...].drop { $0.character == " " }
      } while !rest.isEmpty
      return lines
    }
  }

  /// The text with spaces for line breaks and tabs, so that it takes one row of a known width.
  var flattened: TerminalText {
    let isBreak: (UInt8) -> Bool = { $0 < 0x20 }
    guard runs.contains(where: { $0.text.utf8.contains(where: isBreak) }) else { return self }
    return TerminalText(
      cells: cells.map { ($0.character.utf8.contains(where: isBreak) ? " " : $0.character, $0.style) })
  }

  private var cells: [Cell] {
    runs.flatMap { run in run.text.map { ($0, run.style) } }
  }

  private init(cells: [Cell]) {
    var runs: [Run] = []
    for cell in cells {
      if runs.last?.style != cell.style { runs.append(Run(text: "", style: cell.style)) }
      runs[runs.count - 1].text.append(cell.character)
    }
    self.init(runs: runs)
  }

  private static func take(_ columns: Int, of cells: some Sequence<Cell>) -> [Cell] {
    var used = 0
    return cells.prefix { cell in
      used += cell.character.displayWidth
      return used <= columns
    }
  }
}
