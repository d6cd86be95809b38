/// Something that the user answers by keyboard: its layout and its keys, without any I/O.
protocol Dialog<Answer>: Sendable {
  associatedtype Answer: Sendable

  /// Whether this is the program's standing input line, which keeps what was typed ahead and steps aside
  /// for other dialogs. Any other dialog heeds only keys that were pressed while it was shown.
  var isStandingInput: Bool { get }

  /// Whether it carries on from the dialog that was just answered, and so comes before those that wait.
  var isFollowUp: Bool { get }

  /// Whether what is typed must never appear.
  var isSecret: Bool { get }

  func lines(on canvas: Canvas) -> [TerminalText]

  /// Returns the outcome once a key ends the dialog.
  mutating func press(_ key: Key) -> Result<Answer, ConsoleError>?

  /// What stays on the terminal afterwards. The answer is `nil` if none was given.
  func transcript(of answer: Answer?) -> [TerminalText]
}

extension Dialog {
  var isStandingInput: Bool { false }

  var isFollowUp: Bool { false }

  var isSecret: Bool { false }

  func transcript(of answer: Answer?) -> [TerminalText] { [] }
}
