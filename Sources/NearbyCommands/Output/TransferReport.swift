import Nearby
import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// Tells the story of one transfer, on either end and over any protocol: as a bar and lines, or as events.
final class TransferReport: Sendable {
  enum Direction: Sendable { case sending, receiving }

  private struct State {
    var party: Party
    var bar: TransferBar?
    var renames: Int = 0
    var furthest: UInt64 = 0
    var lastProgress: (bytes: UInt64, files: Int) = (0, 0)
    var unshownCode: String?
    var isOneOfSeveral: Bool = false
  }

  let offer: Offer
  private let direction: Direction
  private let output: CommandOutput
  private let state: Locked<State>

  init(_ direction: Direction, _ offer: Offer, party: Party, output: CommandOutput) {
    self.direction = direction
    self.offer = offer
    self.output = output
    state = Locked(State(party: party))
  }

  /// A sender knows only what the user typed until the peer has answered.
  var party: Party {
    get { state.withLock { $0.party } }
    set { state.withLock { $0.party = newValue } }
  }

  /// Whether other recipients' results are printed among this one's.
  var isOneOfSeveral: Bool {
    get { state.withLock { $0.isOneOfSeveral } }
    set { state.withLock { $0.isOneOfSeveral = newValue } }
  }

  /// The most bytes that have been done, over all runs.
  var furthest: UInt64 { state.withLock { $0.furthest } }

  /// The offer has been made. `code` is the comparison code's digits, where the protocol has one.
  func offered(code: String?) {
    event("offer") {
      $0.add(offer, code: code)
      $0.add("protocol", party.protocolName)
    }
  }

  /// A stranger's offer is taken without asking. A log gets the code in the transfer's one line instead.
  func accepting(code: String?) {
    guard output.console.isLive else { return state.withLock { $0.unshownCode = code } }
    let codeLine: TerminalText = code.map { "\n  Code \($0, .accent)" } ?? ""
    output.message("Accepting \(offer.headline) from \(party.text)\(codeLine)")
  }

  /// The offer has ended before this side answered it.
  func withdrawn(_ reason: NearbyError) {
    event("error") { $0.add(reason) }
    output.message(TerminalText(sentence: reason.message))
  }

  /// This side has said no, which is not its failure. `advice` says why, and what would accept.
  func declined(_ advice: String) {
    event("error") { $0.add(NearbyError(.declined, "declined the offer of \(party.description): \(advice)")) }
    let line: TerminalText = "Declined \(offer.headline) from \(party.text): \(advice)"
    if output.detail > .quiet, output.admitsLines { output.console.log(line) }
  }

  /// Runs `body`, during which progress events draw a bar.
  func showingProgress<Value>(_ body: () async throws -> Value) async rethrows -> Value {
    guard output.isChatty else { return try await body() }
    return try await withThrowingTaskGroup(of: Void.self) { group in
      group.addTask {
        while true {
          try await Task.sleep(for: .seconds(1))
          self.state.withLock { $0.bar }?.checkForStall()
        }
      }
      defer {
        group.cancelAll()
        state.withLock { $0.bar.take() }?.remove()
      }
      return try await body()
    }
  }

  func handle(_ event: TransferEvent) {
    switch event {
    case .progress(let progress): show(progress)
    case .file(let result): show(result)
    case .notice(let message): notice(message)
    }
  }

  func notice(_ sentence: String) {
    output.notice(sentence, context: identify)
  }

  /// The link is down; `status` says what is being done about it.
  func interrupted(_ status: String) {
    if let bar = state.withLock({ $0.bar }) {
      bar.interrupt("\(status)")
    } else {
      notice("\(party.description): \(status)")
    }
  }

  func received(text: String) throws {
    output.message("Message from \(party.text)\(codeSuffix):")
    var lines = text.split(omittingEmptySubsequences: false) { $0 == "\n" || $0 == "\r\n" }
    if lines.last == "" { lines.removeLast() }
    try output.deliver(TerminalText(verbatim: lines.joined(separator: "\n")), event: "text") {
      identify(&$0)
      $0.add("text", text)
    }
  }

  /// Reports the end of a transfer that ran to its end, whether or not every file arrived.
  func finished(_ summary: TransferSummary) -> ExitStatus {
    event("done") { $0.add(summary) }
    let outcome = OutcomeText(direction: direction, offer: offer, party: party, summary: summary)
    if let hint = outcome.hint(aboutRenames: state.withLock { $0.renames }) { notice(hint) }
    if let shortfall = outcome.shortfall { return failed(NearbyError(.incomplete, shortfall)) }
    if let line = outcome.success { output.success(line + codeSuffix) }
    return .success
  }

  @discardableResult
  func failed(_ error: any Error) -> ExitStatus {
    guard error is CancellationError, furthest > 0 || output.isJSON else {
      return output.fail(error, context: identify)
    }
    let advice = offer.isResumable ? "; sending again resumes" : ""
    return output.fail(
      NearbyError(.cancelled, "stopped the transfer with \(party.description)\(advice)"), context: identify)
  }

  private var codeSuffix: TerminalText { state.withLock { $0.unshownCode }.map { ", code \($0)" } ?? "" }

  private var placeSuffix: String { isOneOfSeveral ? " at \(party.name)" : "" }

  private func show(_ progress: TransferProgress) {
    // The engine adds an event at each end of a run, which would only repeat figures and exceed ten a second.
    let figures = (progress.doneBytes, progress.doneFiles)
    if state.withLock({ exchange(&$0.lastProgress, with: figures) != figures }) {
      event("progress") { $0.add(progress) }
    }
    draw(progress)
  }

  private func draw(_ progress: TransferProgress) {
    let bar = state.withLock { state in
      state.furthest = max(state.furthest, progress.doneBytes)
      if state.bar == nil, output.isChatty, !offer.names.isEmpty {
        let title: TerminalText =
          "\(offer.title) \(direction == .sending ? "to" : "from") \(state.party.name)"
        state.bar = TransferBar(title: title, offer: offer, on: output.console)
      }
      return state.bar
    }
    bar?.show(progress)
  }

  private func show(_ file: FileResult) {
    event("file") { $0.add(file) }
    switch file.status {
    case .saved, .identical:
      guard file.isRenamed, let savedAs = file.savedAs else {
        return output.step("\(file.status) \(bytes: file.path.bytes)")
      }
      let renames = state.withLock { state in
        state.renames += 1
        return state.renames
      }
      if renames <= CommandLimits.namesShown || output.detail == .verbose {
        let verb = file.status == .saved ? "was saved" : "was already there"
        output.message("\(bytes: file.path.bytes) \(verb) as \(bytes: savedAs.bytes, .bold)\(placeSuffix)")
      }
    case .missing, .different:
      let line: TerminalText =
        "\(TerminalText("\(file.status)").padded(to: 9), .warning)  \(bytes: file.path.bytes)\(placeSuffix)"
      if direction == .sending { output.result(line) } else { output.step(line) }
    default:
      output.complain("\(file.path): \(file.status)\(placeSuffix)" + (file.reason.map { ": " + $0 } ?? ""))
    }
  }

  private func event(_ name: StaticString, _ fill: (inout JSONLine) -> Void) {
    output.event(name) {
      identify(&$0)
      fill(&$0)
    }
  }

  private func identify(_ line: inout JSONLine) {
    line.add("transfer", offer.id)
    line.add("peer", party)
  }
}
