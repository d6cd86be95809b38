/// The lines at the bottom of a terminal that are redrawn in place, and the sequences that do so.
///
/// Between frames the cursor rests at the region's start. Erasing from there is right however the terminal
/// has rewrapped the lines after a resize, which counting rows upwards is not.
struct LiveRegion {
  /// What leaves the terminal clean at any moment between frames.
  static let farewell: String = "\r" + eraseBelow + showCursor

  private static let eraseBelow: String = "\u{1B}[J"
  private static let eraseLine: String = "\u{1B}[K"
  private static let hideCursor: String = "\u{1B}[?25l"
  private static let showCursor: String = "\u{1B}[?25h"
  private static let wrapOff: String = "\u{1B}[?7l"
  private static let wrapOn: String = "\u{1B}[?7h"

  private var shown: [String] = []

  var isEmpty: Bool { shown.isEmpty }

  /// What to write so that the region holds `lines`; nothing if it does already.
  ///
  /// Wrapping is off meanwhile, so a character that this terminal draws wider than expected adds no row.
  mutating func show(_ lines: [String]) -> String {
    guard lines != shown else { return "" }
    guard !lines.isEmpty else { return erase() }
    shown = lines
    let body = lines.joined(separator: Self.eraseLine + "\r\n") + Self.eraseBelow
    let back = lines.count > 1 ? "\r\u{1B}[\(lines.count - 1)A" : "\r"
    return Self.hideCursor + Self.wrapOff + "\r" + body + back + Self.wrapOn
  }

  /// Like `show`, for a terminal that cannot move its cursor: new lines go below the old.
  mutating func append(_ lines: [String]) -> String {
    defer { shown = lines }
    return lines == shown ? "" : lines.map { $0 + "\n" }.joined()
  }

  mutating func erase() -> String {
    defer { shown = [] }
    return isEmpty ? "" : Self.farewell
  }
}
