import Nearby
import NearbyService
import NearbyTerminal
import NearbyTransfer

/// Asks about a stranger's offer on the terminal.
struct OfferPrompt: Sendable {
  let console: Console

  /// Nil when there is no terminal, or the question is withdrawn.
  @Sendable func ask(about transfer: Transfer) async -> Answer? {
    guard console.canAsk else { return nil }
    let (offer, peer) = (transfer.offer, transfer.peer)
    let choices: [Choice] = peer.id == nil ? [.yes, .no] : [.yes, .no, .always]
    let question = Question("Accept?", details: transfer.consentDetails, choices: choices)
    guard let choice = try? await console.ask(question) else { return nil }
    return choice == .no ? .decline : .accept(allowing: offer.intent, always: choice == .always)
  }
}
