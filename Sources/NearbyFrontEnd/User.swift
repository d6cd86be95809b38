package import NearbyTerminal

/// Whoever a front end speaks to, on a terminal or in a window.
package protocol User: Sendable {
  /// Whether somebody is there to answer.
  var canAsk: Bool { get }

  /// A question that is dismissed is a no.
  func agrees(to question: Question) async throws -> Bool
  /// Nil when there is no answer.
  func secret(askedBy prompt: TerminalText) async throws -> String?
  /// Says what is going on.
  func tell(_ text: TerminalText)
  /// Says something worth knowing that is no failure.
  func warn(_ sentence: String)
}
