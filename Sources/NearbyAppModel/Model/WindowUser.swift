import NearbyFrontEnd
import NearbySystem
import NearbyTerminal

/// Puts the front end's questions as dialogs, and its remarks as toasts.
struct WindowUser: User {
  let model: AppModel

  var canAsk: Bool { true }

  func agrees(to question: Question) async throws -> Bool { try await model.ask(Dialog(question)) != nil }

  func secret(askedBy prompt: TerminalText) async throws -> String? {
    try await model.ask(Dialog(prompt, yes: "Send", entry: .secret))
  }

  func tell(_ text: TerminalText) { Task { @MainActor in model.toolkit.toast(text.plain) } }
  func warn(_ sentence: String) { tell(sentence.asSentence) }
}
