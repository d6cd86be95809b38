/// A hint that stands until one key is pressed, and steps aside for other dialogs.
struct KeyDialog: Dialog {
  let letter: Unicode.Scalar
  let hint: TerminalText

  var isStandingInput: Bool { true }

  func lines(on canvas: Canvas) -> [TerminalText] { [hint.styled(.dim)] }

  func press(_ key: Key) -> Result<Void, ConsoleError>? { key == .text(letter) ? .success(()) : nil }
}
