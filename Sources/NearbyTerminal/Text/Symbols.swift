/// The marks that the console draws with: Unicode where the locale is UTF-8, and ASCII elsewhere.
package struct Symbols: Sendable {
  package let success: TerminalText
  package let failure: TerminalText
  package let separator: TerminalText
  let ellipsis: TerminalText
  let pointer: TerminalText
  let marked: TerminalText
  let unmarked: TerminalText
  let arrowKeys: TerminalText
  let cursor: TerminalText
  let barDone: Character
  let barTip: Character
  let barLeft: Character

  static let unicode: Symbols = Symbols(
    success: "\("✓", .success)", failure: "\("✗", .failure)", separator: " · ", ellipsis: "…",
    pointer: "❯", marked: "●", unmarked: "○", arrowKeys: "↑↓", cursor: "█",
    barDone: "━", barTip: "╸", barLeft: "─")

  static let ascii: Symbols = Symbols(
    success: "\("+", .success)", failure: "\("x", .failure)", separator: ", ", ellipsis: "...",
    pointer: ">", marked: "[x]", unmarked: "[ ]", arrowKeys: "up/down", cursor: "_",
    barDone: "=", barTip: ">", barLeft: "-")
}
