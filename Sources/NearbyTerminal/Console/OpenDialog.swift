import NearbySystem

/// A dialog that a task is waiting on, as the screen sees it.
protocol AnyOpenDialog: AnyObject, Sendable {
  var dialog: any Dialog { get }
  var transcript: [TerminalText] { get }

  /// Returns whether the key ended the dialog.
  func press(_ key: Key) -> Bool

  /// Resumes the waiting task. If no key ended the dialog, the input has.
  func deliver()
}

final class OpenDialog<Content: Dialog>: AnyOpenDialog {
  let content: Locked<Content>
  let answer: Promise<Content.Answer> = Promise()
  private let outcome: Locked<Result<Content.Answer, ConsoleError>> = Locked(.failure(.endOfInput))

  init(_ content: Content) {
    self.content = Locked(content)
  }

  var dialog: any Dialog { content.withLock { $0 } }

  var transcript: [TerminalText] {
    content.withLock { $0 }.transcript(of: try? outcome.withLock { $0 }.get())
  }

  func press(_ key: Key) -> Bool {
    guard let result = content.withLock({ $0.press(key) }) else { return false }
    outcome.withLock { $0 = result }
    return true
  }

  func deliver() {
    answer.complete(with: outcome.withLock { $0 }.mapError { $0 })
  }
}
