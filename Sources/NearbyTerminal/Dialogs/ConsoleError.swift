public import FoundationEssentials

/// Why the user gave no answer.
///
/// A dialog whose task is cancelled throws `CancellationError` instead.
public struct ConsoleError: Error, Hashable, CustomStringConvertible {
  /// The reason, in words for the user.
  public let description: String

  /// There is no terminal to ask on, or the program runs in the background.
  public static let noTerminal: ConsoleError = ConsoleError(description: "there is no terminal to ask on")
  /// The user pressed Control-D, or the terminal was closed.
  public static let endOfInput: ConsoleError = ConsoleError(description: "the input has ended")
  /// The user pressed Escape.
  public static let dismissed: ConsoleError = ConsoleError(description: "nothing was chosen")
  /// The dialog has no possible answer: a question without choices, or a minimum above the maximum.
  public static let unanswerable: ConsoleError = ConsoleError(
    description: "the dialog has no possible answer")

  /// Allows `catch ConsoleError.noTerminal`.
  public static func ~= (pattern: ConsoleError, error: any Error) -> Bool {
    pattern == error as? ConsoleError
  }
}

extension ConsoleError: LocalizedError {
  /// The reason, which makes it the `localizedDescription` too.
  public var errorDescription: String? { description }
}
