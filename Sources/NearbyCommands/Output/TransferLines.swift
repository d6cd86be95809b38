import Nearby
import NearbyFrontEnd
import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// Tells people the story of one transfer, on either end: as lines, and a bar.
final class TransferLines {
  private let transfer: Transfer
  private let output: CommandOutput
  private let isOneOfSeveral: Bool
  /// In a log, a short search that fails needs no line but its error.
  private let announcesSearch: Bool
  private var bar: TransferBar?
  /// A line about a wait, which the next event makes needless.
  private var delayedLine: Task<Void, Never>?
  private var hasOffered: Bool = false
  private var via: Transfer.Route.Via = .network
  /// How many files have arrived under another name.
  private(set) var renames: Int = 0
  /// A log gets the code of an offer that nobody was asked about in the transfer's one line.
  private var codeSuffix: TerminalText = ""

  init(of transfer: Transfer, invocation: Invocation, isOneOfSeveral: Bool) {
    self.transfer = transfer
    self.isOneOfSeveral = isOneOfSeveral
    output = invocation.output
    announcesSearch =
      output.console.isLive || invocation.setup.searchOptions.searchTime > ServiceLimits.searchTime
  }

  var hasBar: Bool { bar != nil }

  func print(_ event: Transfer.Event) {
    delayedLine.take()?.cancel()
    if event.isLast { bar.take()?.remove() }
    switch event {
    case .waiting(let wait): print(wait)
    case .accepted(let grounds): print(grounds)
    case .route(let route): print(route)
    case .progress(let progress): draw(progress)
    case .file(let file): print(file)
    case .text: output.message("Message from \(transfer.peer.text)\(codeSuffix):")
    case .withdrawn(let reason) where reason.code != .cancelled:
      output.message(TerminalText(sentence: reason.message))
    case .declined(let refusal) where output.detail > .quiet && output.admitsLines:
      let peer = transfer.peer
      output.console.log(
        "Declined \(transfer.headline) from \(peer.text): \(refusal.advice(about: transfer))")
    case .finished(let summary) where summary.isComplete:
      if let line = OutcomeText(of: transfer, summary: summary).success { output.success(line + codeSuffix) }
    default: break
    }
  }

  private func print(_ wait: Transfer.Wait) {
    guard output.isChatty else { return }
    let peer = transfer.peer
    let code: TerminalText? = transfer.code.map { "\($0, .accent)" }
    switch wait {
    case .recipient:
      if announcesSearch { say("Looking for \(peer.name, .bold)") }
    case .endOfStream:
      say("Reading the input to its end, as \(peer.protocolName.title ?? peer.name) needs its size")
    case .confirmation:
      hasOffered = true
    case .answer:
      // On a terminal the code gets a line of its own, where no wrap can split it.
      let line =
        transfer.offering + (code.map { output.console.isLive ? "\n  Code \($0)" : ", code \($0)" } ?? "")
      // A known receiver that says yes at once has asked nobody, so there is no code to compare.
      let isFamiliar = exchange(&hasOffered, with: true) || (peer.isKnown && code != nil)
      if isFamiliar { say(line) } else { output.message(line) }
    case .start:
      say("Waiting for \(peer.text) to begin, code \(code ?? "")", after: CommandLimits.verificationHint)
    case .redial:
      bar?.interrupt("\(transfer.redialStatus)")
    }
  }

  private func print(_ grounds: Transfer.Acceptance) {
    let peer = transfer.peer
    if transfer.isReadRequest {
      if !transfer.isOwn { output.step("\(peer.text) may read") }
    } else if grounds == .newTrust {
      output.message("\(peer.text) is now trusted; to undo that: nearpeer forget \(peer.tag)")
    } else if grounds == .options, output.console.isLive {
      let codeLine: TerminalText = transfer.code.map { "\n  Code \($0, .accent)" } ?? ""
      output.message("Accepting \(transfer.offer.headline) from \(peer.text)\(codeLine)")
    } else if grounds == .options, let code = transfer.code {
      codeSuffix = ", code \(code.description)"
    }
  }

  private func print(_ route: Transfer.Route) {
    via = route.via
    bar?.retitle(barTitle)
    guard route.isMove else { return }
    let way = via.radioName ?? route.interface ?? "another path"
    output.message("The transfer with \(transfer.peer.text) goes on over \(way)")
  }

  private var barTitle: TerminalText {
    let way = transfer.direction == .outgoing ? "to" : "from"
    return "\(transfer.offer.title) \(way) \(transfer.peer.name)\(via.radioName.map { " over " + $0 } ?? "")"
  }

  private func draw(_ progress: TransferProgress) {
    if bar == nil, output.isChatty, case let offer = transfer.offer, !offer.names.isEmpty {
      bar = TransferBar(title: barTitle, offer: offer, on: output.console)
    }
    bar?.show(progress)
  }

  private func print(_ file: FileResult) {
    var place: String { isOneOfSeveral ? " at \(transfer.peer.name)" : "" }
    switch file.status {
    case .saved, .identical:
      guard file.isRenamed, let savedAs = file.savedAs else {
        return output.step("\(file.status) \(bytes: file.path.bytes)")
      }
      renames += 1
      if renames <= FrontEndLimits.namesShown || output.detail == .verbose {
        let verb = file.status == .saved ? "was saved" : "was already there"
        output.message("\(bytes: file.path.bytes) \(verb) as \(bytes: savedAs.bytes, .bold)\(place)")
      }
    case .removed:
      output.step("removed \(bytes: file.path.bytes)\(place)")
    case .missing, .different, .extra:
      let line: TerminalText =
        "\(TerminalText("\(file.status)").padded(to: 9), .warning)  \(bytes: file.path.bytes)\(place)"
      if transfer.isOwn { output.result(line) } else { output.step(line) }
    default:
      output.complain("\(file.path): \(file.status)\(place)" + (file.reason.map { ": " + $0 } ?? ""))
    }
  }

  /// Prints `line` unless another event comes first.
  private func say(_ line: TerminalText, after delay: Duration = CommandLimits.noticeableWait) {
    delayedLine = Task { [console = output.console] in
      if (try? await Task.sleep(for: delay)) != nil { console.log(line) }
    }
  }
}

extension Transfer.Route.Via {
  fileprivate var radioName: String? { [.bluetooth: "Bluetooth", .directWiFi: "direct Wi-Fi"][self] }
}
