/// A line being typed, with the usual editing keys.
struct LineEditor: Sendable {
  private var beforeCursor: String = ""
  private var afterCursor: String = ""

  var text: String { beforeCursor + afterCursor }

  mutating func press(_ key: Key) {
    switch key {
    case .text(let scalar)
    where beforeCursor.utf8.count + afterCursor.utf8.count < TerminalLimits.typedLineLength:
      beforeCursor.unicodeScalars.append(scalar)
    case .backspace:
      _ = beforeCursor.popLast()
    case .delete, .endOfInput:
      afterCursor = String(afterCursor.dropFirst())
    case .eraseWord:
      while beforeCursor.last == " " { beforeCursor.removeLast() }
      while let last = beforeCursor.last, last != " " { beforeCursor.removeLast() }
    case .eraseLine:
      beforeCursor = ""
    case .left:
      if let last = beforeCursor.popLast() { afterCursor.insert(last, at: afterCursor.startIndex) }
    case .right where !afterCursor.isEmpty:
      beforeCursor.append(afterCursor.removeFirst())
    case .home:
      (beforeCursor, afterCursor) = ("", text)
    case .end:
      (beforeCursor, afterCursor) = (text, "")
    default:
      break
    }
  }

  /// The prompt and the text on one row, scrolled so that the cursor is in view.
  func line(after prompt: TerminalText, on canvas: Canvas, hidden: Bool = false) -> TerminalText {
    func shown(_ part: String) -> TerminalText {
      TerminalText(verbatim: hidden ? String(repeating: "*", count: part.count) : part)
    }
    let start = prompt + shown(beforeCursor) + canvas.symbols.cursor
    return (start.suffix(columns: canvas.columns) + shown(afterCursor)).prefix(columns: canvas.columns)
  }
}
