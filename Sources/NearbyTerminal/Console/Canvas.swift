/// The room and the marks that a layout has to work with.
struct Canvas: Sendable {
  var columns: Int
  var rows: Int
  var symbols: Symbols

  func shortened(_ text: TerminalText, to width: Int) -> TerminalText {
    text.flattened.shortened(to: width, ellipsis: symbols.ellipsis)
  }

  /// A footer with as many of `hints`, from the first, as fit a row.
  func fitting(hints: [TerminalText]) -> TerminalText {
    let lines = hints.indices.map { TerminalText(joining: Array(hints[...$0]), separator: symbols.separator) }
    return (lines.last { $0.width <= columns } ?? "").styled(.dim)
  }

  /// Cuts lines down to what the canvas holds. The last rows stay, since that is where the user types.
  func clip(_ lines: [TerminalText]) -> [TerminalText] {
    lines.suffix(max(0, rows)).map { $0.flattened.prefix(columns: columns) }
  }
}
