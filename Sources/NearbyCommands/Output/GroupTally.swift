import Nearby
import NearbyFrontEnd
import NearbyService
import NearbyTerminal
import NearbyTransfer

/// What a send to several came to: who has it, who does not and why, and the command that tries those again.
struct GroupTally {
  private let recipients: [Recipient]
  private var transfers: [Recipient: Transfer] = [:]

  init(of recipients: [Recipient]) { self.recipients = recipients }

  mutating func note(_ transfer: Transfer) {
    if let recipient = transfer.recipient, transfer.result != nil { transfers[recipient] = transfer }
  }

  /// Where all went well, people need it only if no line has said so for each.
  func print(for invocation: Invocation, evenIfAllWell: Bool) {
    let (output, symbols) = (invocation.output, invocation.output.console.symbols)
    let ended = recipients.compactMap { transfers[$0] }
    guard ended.count > 1 else { return }
    let holders = ended.filter { Self.problem(of: $0) == nil }.map(\.peer.name)
    let failed = ended.filter { Self.problem(of: $0) != nil }
    let names = failed.compactMap { $0.recipient?.text(among: recipients) }
    let retry = failed.isEmpty ? nil : invocation.setup.commandLine(sendingTo: names)
    output.event("tally") {
      $0.add("complete", holders)
      $0.add("incomplete", failed.map(\.peer.name))
      $0.add("retry", retry)
    }
    guard retry != nil || evenIfAllWell else { return }
    func say(_ mark: TerminalText, _ text: TerminalText) {
      output.message(output.console.wrapped("\(mark) \(text)", for: .messages))
    }
    if !holders.isEmpty {
      let names = TerminalText(joining: holders.map { "\($0)" }, separator: ", ")
      say(
        symbols.success,
        "\(holders.count) of \(ended.count) \(holders.count == 1 ? "has" : "have") it: \(names)")
    }
    for transfer in failed {
      let (name, problem) = (transfer.peer.name, Self.problem(of: transfer) ?? "")
      let repeated = problem.hasPrefix(name + " ") ? name.count + 1 : 0
      output.message(
        TerminalText(
          "\(symbols.failure) \(name, .bold):", sentence: String(problem.dropFirst(repeated)),
          columns: output.console.columns(of: .messages)))
    }
    guard let retry else { return }
    output.message("To try \(failed.count == 1 ? "that one" : "those \(failed.count)") again:")
    output.message("  \(TerminalText(verbatim: retry), .accent)")
  }

  private static func problem(of transfer: Transfer) -> String? {
    switch transfer.result {
    case .success(let summary): OutcomeText(of: transfer, summary: summary).shortfall
    case .failure(let error): NearbyError(reporting: error).message
    case nil: nil
    }
  }
}
