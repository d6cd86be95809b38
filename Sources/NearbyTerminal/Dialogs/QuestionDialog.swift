/// A question being answered. It takes a word and Enter, and has no default, so no stray key can answer it.
struct QuestionDialog: Dialog {
  private let question: Question
  private var editor: LineEditor = LineEditor()
  private var needsHint: Bool = false

  init(_ question: Question) {
    self.question = question
  }

  var isFollowUp: Bool { question.isFollowUp }

  func lines(on canvas: Canvas) -> [TerminalText] {
    var ending = prompt.wrapped(to: canvas.columns)
    ending.append(editor.line(after: ending.removeLast() + " ", on: canvas))
    if needsHint {
      let words = TerminalText(joining: question.choices.map { TerminalText($0.word) }, separator: " or ")
      ending += ("Type " + words + ", then press Enter.").styled(.warning).wrapped(to: canvas.columns)
    }
    if !question.otherChoices.isEmpty {
      let others: [TerminalText] = question.otherChoices.map { "'\($0.choice.word)' to \($0.purpose)" }
      ending += ("  or " + TerminalText(joining: others, separator: ", ")).styled(.dim).wrapped(
        to: canvas.columns)
    }
    // Where the details do not all fit, the first ones stay: they say who is asking.
    let details = question.details.flatMap { $0.wrapped(to: canvas.columns) }
    let room = canvas.rows - ending.count
    if details.count <= room { return details + ending }
    return details.prefix(max(0, room - 1)) + [canvas.symbols.ellipsis] + ending
  }

  mutating func press(_ key: Key) -> Result<Choice, ConsoleError>? {
    switch key {
    case .enter:
      if let choice = typedChoice { return .success(choice) }
      (editor, needsHint) = (LineEditor(), true)
    case .endOfInput where editor.text.isEmpty:
      return .failure(.endOfInput)
    default:
      editor.press(key)
    }
    return nil
  }

  func transcript(of answer: Choice?) -> [TerminalText] {
    question.details + ["\(prompt) \(answer?.word ?? "(not answered)", answer == nil ? .dim : .accent)"]
  }

  private var prompt: TerminalText {
    let words = TerminalText(joining: question.choices.map { TerminalText($0.word) }, separator: "/")
    return "\(question.text, .bold) \("[" + words + "]", .dim)"
  }

  private var typedChoice: Choice? {
    let typed = editor.text.lowercased().split(separator: " ").joined(separator: " ")
    guard !typed.isEmpty else { return nil }
    let candidates = (question.choices + question.otherChoices.map(\.choice)).filter {
      $0.word.lowercased().hasPrefix(typed)
    }
    return candidates.count == 1 ? candidates.first : candidates.first { $0.word.lowercased() == typed }
  }
}
