import Nearby
import NearbyFrontEnd
import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// Asks about a stranger's offer, or a pairing, on the terminal.
struct OfferPrompt: Sendable {
  let receiver: Receiver
  let output: CommandOutput
  let holdsOffers: Bool

  private var console: Console { output.console }

  /// Nil when there is no terminal, or the question is withdrawn. The end of input is a no, unless `--ask` holds
  /// the offer for another answer.
  @Sendable func ask(about transfer: Transfer) async -> Answer? {
    guard console.canAsk else { return nil }
    do {
      guard transfer.isPairing else { return try await answer(to: transfer) }
      return try await console.agrees(to: .pairing(with: transfer.peer, details: transfer.consentDetails))
        ? .pair : .decline
    } catch {
      return error is ConsoleError && !holdsOffers ? .decline : nil
    }
  }

  private func answer(to transfer: Transfer) async throws -> Answer {
    let offer = transfer.offer
    let choices: [Choice] =
      transfer.peer.id == nil || transfer.isReadRequest ? [.yes, .no] : [.yes, .no, .always]
    var question = Question("Accept?", details: transfer.consentDetails, choices: choices)
    if !offer.names.isEmpty {
      question.otherChoices = [(.look, "see what is inside")]
      if transfer.folder != nil { question.otherChoices.append((.folder, "choose another")) }
    }
    while true {
      switch try await console.ask(question) {
      case .no: return .decline
      case .look: console.log(TerminalText(joining: offer.contents, separator: "\n"))
      case .folder:
        if let folder = try await chooseFolder() { return .accept(allowing: offer.permission, into: folder) }
      case let choice: return .accept(allowing: offer.permission, always: choice == .always)
      }
      question.isFollowUp = true
    }
  }

  /// Nil when the user gives none, or one that cannot be used.
  private func chooseFolder() async throws -> LocalPath? {
    do {
      var path = try await console.readFollowUp("Accept into the folder:").trimmed
      // A folder that is dragged onto a terminal comes in quotes.
      if path.count > 1, path.first == path.last, path.first == "'" || path.first == "\"" {
        path = String(path.dropFirst().dropLast())
      }
      guard !path.isEmpty else { return nil }
      try await receiver.prepare(LocalPath(path))
      return LocalPath(path)
    } catch let error as NearbyError {
      output.complain(error.message)
    } catch ConsoleError.dismissed {}
    return nil
  }
}

extension Choice {
  static let look: Choice = Choice("look")
  fileprivate static let folder: Choice = Choice("folder")
}
