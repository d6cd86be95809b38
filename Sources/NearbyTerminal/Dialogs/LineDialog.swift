/// A line of free text being typed.
struct LineDialog: Dialog {
  private let prompt: TerminalText
  let isSecret: Bool
  private var editor: LineEditor = LineEditor()

  init(prompt: TerminalText, isSecret: Bool) {
    self.prompt = prompt
    self.isSecret = isSecret
  }

  var isStandingInput: Bool { !isSecret }

  func lines(on canvas: Canvas) -> [TerminalText] {
    [editor.line(after: prompt, on: canvas, hidden: isSecret)]
  }

  mutating func press(_ key: Key) -> Result<String, ConsoleError>? {
    switch key {
    case .enter: return .success(editor.text)
    case .endOfInput where editor.text.isEmpty: return .failure(.endOfInput)
    case .escape where isSecret: return .failure(.dismissed)
    default: editor.press(key)
    }
    return nil
  }
}
