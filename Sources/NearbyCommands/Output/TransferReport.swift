import Nearby
import NearbyFrontEnd
import NearbyService
import NearbyTerminal
import NearbyTransfer

/// Prints one transfer's JSON events, notices and errors, and hands the rest to its lines for people.
final class TransferReport {
  private let transfer: Transfer
  private let output: CommandOutput
  private let lines: TransferLines
  /// A group's board and tally tell of its waits, progress and end.
  private let isOnBoard: Bool
  private let isDryRun: Bool
  private var lastProgress: (bytes: UInt64, files: Int) = (0, 0)

  init(of transfer: Transfer, invocation: Invocation, isOneOfSeveral: Bool, isOnBoard: Bool = false) {
    self.transfer = transfer
    self.isOnBoard = isOnBoard
    (output, isDryRun) = (invocation.output, invocation.setup.reporting.isDryRun)
    lines = TransferLines(of: transfer, invocation: invocation, isOneOfSeveral: isOneOfSeveral)
  }

  func print(_ event: Transfer.Event) {
    if output.isJSON { printJSON(event) }
    if case .file = event { lines.print(event) } else if !isOnBoard { lines.print(event) }
    switch event {
    case .waiting(.redial) where !lines.hasBar && !isOnBoard:
      notice("\(transfer.peer): \(transfer.redialStatus)")
    case .notice(let sentence): notice(sentence)
    case .paired: output.paired(with: transfer.peer)
    case .finished(let summary):
      let outcome = OutcomeText(of: transfer, summary: summary)
      if let hint = outcome.hint(aboutRenames: lines.renames, in: output.command) { notice(hint) }
      guard let shortfall = outcome.shortfall else { return }
      guard isDryRun, summary.count(of: .failed) == 0 else {
        return fail(NearbyError(.incomplete, shortfall))
      }
      output.message(TerminalText(sentence: shortfall))
    case .failed(let error, let canResume):
      // Whoever sent a signal before anything moved needs no word of it.
      guard !(error.cause is CancellationError) || transfer.furthest > 0 || output.isJSON else { return }
      fail(canResume ? advisingResume(error) : error)
    default: break
    }
  }

  private func printJSON(_ event: Transfer.Event) {
    switch event {
    case .offered where transfer.isPairing:
      output.pairingEvent(with: transfer.peer, code: transfer.code?.digits, number: transfer.number)
    case .offered where transfer.isReadRequest, .waiting(.answer) where transfer.isFetch:
      write("request") { $0.add("code", transfer.code?.digits) }
    case .offered:
      write("offer") {
        $0.add(transfer.offer, code: transfer.code?.digits)
        $0.add("protocol", transfer.peer.protocolName.rawValue)
        if let number = transfer.number { $0.add("number", number) }
      }
    case .progress(let progress):
      // The engine adds an event at each end of a run, which would only repeat figures and exceed ten a second.
      let figures = (progress.doneBytes, progress.doneFiles)
      if exchange(&lastProgress, with: figures) != figures { write("progress") { $0.add(progress) } }
    case .route(let route):
      write("route") {
        $0.add("via", route.via.rawValue)
        $0.add("interface", route.interface)
      }
    case .file(let file): write("file") { $0.add(file) }
    case .finished(let summary): write("done") { $0.add(summary) }
    case .withdrawn(let reason) where reason.code != .cancelled: write("error") { $0.add(reason) }
    case .declined(let refusal):
      let peer = transfer.peer
      write("error") {
        $0.add(NearbyError(.declined, "declined the offer of \(peer): \(refusal.advice(about: transfer))"))
      }
    default: break
    }
  }

  private func advisingResume(_ error: NearbyError) -> NearbyError {
    let advice =
      switch (error.code, transfer.direction) {
      case (.cancelled, .incoming) where transfer.isFetch, (.linkLost, .incoming) where transfer.isFetch:
        "; run the same command again to resume"
      case (.cancelled, _): "; sending again resumes"
      case (.linkLost, .outgoing): "; run the same command again to resume"
      case (.linkLost, .incoming): "; what has arrived is kept, so sending again resumes"
      default: ""
      }
    return NearbyError(error.code, error.message + advice, cause: error.cause)
  }

  private func notice(_ sentence: String) { output.notice(sentence) { $0.identify(transfer) } }

  private func fail(_ error: NearbyError) {
    if !isOnBoard { output.fail(error) { $0.identify(transfer) } }
  }

  private func write(_ name: StaticString, _ fill: (inout JSONLine) -> Void) {
    output.event(name) {
      $0.identify(transfer)
      fill(&$0)
    }
  }
}
