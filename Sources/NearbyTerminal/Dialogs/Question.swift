/// A question that the user answers with one of a few words.
public struct Question: Sendable {
  /// The question itself, such as "Accept?".
  public var text: TerminalText
  /// Lines shown above it, with what the user needs to decide.
  public var details: [TerminalText]
  /// The possible answers.
  public var choices: [Choice]
  /// Rarer answers, which are explained on a line of their own.
  package var otherChoices: [(choice: Choice, purpose: String)] = []
  /// Whether it carries on from the dialog that was just answered, and so comes before those that wait.
  package var isFollowUp: Bool = false

  /// Describes a question for ``Console/ask(_:)``.
  public init(_ text: TerminalText, details: [TerminalText] = [], choices: [Choice] = [.yes, .no]) {
    self.text = text
    self.details = details
    self.choices = choices
  }
}

/// One answer to a ``Question``. The user types its word, or enough of its start, in any letter case.
public struct Choice: Sendable, Hashable {
  /// The answer as it is shown.
  public let word: String

  /// Makes a choice of your own.
  public init(_ word: String) {
    self.word = word
  }

  /// Agree, this once.
  public static let yes: Choice = Choice("yes")
  /// Refuse.
  public static let no: Choice = Choice("no")
  /// Agree, now and from now on.
  public static let always: Choice = Choice("always")
}
