/// A line of free text being typed.
struct LineDialog: Dialog {
  private let prompt: TerminalText
  let isSecret: Bool
  let isFollowUp: Bool
  private var editor: LineEditor = LineEditor()

  init(prompt: TerminalText, isSecret: Bool, isFollowUp: Bool = false) {
    self.prompt = prompt
    self.isSecret = isSecret
    self.isFollowUp = isFollowUp
  }

  var isStandingInput: Bool { !isSecret && !isFollowUp }

  func lines(on canvas: Canvas) -> [TerminalText] {
    [editor.line(after: prompt, on: canvas, hidden: isSecret)]
  }

  mutating func press(_ key: Key) -> Result<String, ConsoleError>? {
    switch key {
    case .enter: return .success(editor.text)
    case .endOfInput where editor.text.isEmpty: return .failure(.endOfInput)
    case .escape where !isStandingInput: return .failure(.dismissed)
    default: editor.press(key)
    }
    return nil
  }

  func transcript(of answer: String?) -> [TerminalText] {
    guard isFollowUp, let answer else { return [] }
    return [prompt + "\(answer, .accent)"]
  }
}
