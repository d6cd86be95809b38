import Nearby
import NearbyFrontEnd
import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// A send, a pairing or a page that was begun in the window, as its events tell.
struct Activity: Sendable {
  enum Purpose: Equatable, Sendable {
    case send(Chosen, by: Chosen.Route)
    case pair, upload
  }

  enum Ending: Sendable { case done, stopped, failed }

  let number: Int
  let target: Target
  /// Nil for a phone that is to scan a code.
  let device: RemoteDevice?
  let purpose: Purpose
  var status: [Line]
  private(set) var progress: Double?
  private(set) var ending: Ending?
  /// What a phone is to scan. Only a page has an endpoint.
  var picture: [[Bool]]?
  private(set) var endpoint: Endpoint?
  /// Those that are under way. A page may have several, or none.
  private(set) var transfers: Set<Transfer.ID> = []

  /// The last that a phone has sent to a page. No notification shows those.
  private var messages: [Line] = []
  private var troubles: [Line] = []
  private var troubleCount: Int = 0

  init(number: Int, _ purpose: Purpose, to target: Target, device: RemoteDevice?) {
    (self.number, self.purpose, self.target, self.device) = (number, purpose, target, device)
    status = [Line(purpose == .pair ? "Asking to pair…" : "Preparing…")]
  }

  var isRunning: Bool { ending == nil }
  var route: Chosen.Route? { if case .send(_, let route) = purpose { route } else { nil } }
  var isPage: Bool { purpose == .upload || route == .page }

  var lines: [Line] {
    let others = troubleCount - troubles.count
    return status + messages + troubles
      + (others > 0 ? [Line("And \(Quantity.count(others, "other problem"))", .warning)] : [])
  }

  /// Nothing stays behind in silence.
  mutating func note(_ source: Source) {
    for sentence in source.notices + source.omissions.map(\.description) {
      note(trouble: sentence.asSentence)
    }
  }

  mutating func note(_ event: ServiceEvent) {
    switch event {
    case .listening(let endpoint) where endpoint.url != nil: (self.endpoint, status) = (endpoint, [])
    case .notice(let sentence): note(trouble: sentence.asSentence)
    case .transfer(let transfer, let step): note(step, of: transfer)
    default: break
    }
  }

  /// Notes the end of the work, unless its transfer has told that.
  mutating func end(_ error: (any Error)?) {
    (progress, endpoint, picture, transfers) = (nil, nil, nil, [])
    guard isRunning else { return }
    ending = error.map { note(failure: $0) } ?? .done
  }

  private mutating func note(_ event: Transfer.Event, of transfer: Transfer) {
    var what: TerminalText { transfer.offer.title }
    if event.isLast { transfers.remove(transfer.id) } else { transfers.insert(transfer.id) }
    if !isPage { picture = nil }
    var end: Ending?
    switch event {
    case .waiting(.answer):
      status = [Line("Waiting for it to accept \(what)", height: 2)]
      status += transfer.code.map { [Line("Code \($0)", .code)] } ?? []
    case .waiting(.redial): status = [Line(transfer.redialStatus.asSentence + "…", .warning)]
    case .accepted: (status, progress) = ([Line(what, .plain, height: 1), Line("Starting…")], 0)
    case .progress(let now):
      status = [
        Line(what, .plain, height: 1),
        Line(done: now.doneBytes, of: now.totalBytes, rate: now.bytesPerSecond),
      ]
      progress = now.fractionDone
    case .file(let file) where !file.status.isWhole:
      note(
        trouble:
          "\(bytes: file.path.bytes): \(TerminalText(sentence: file.reason ?? file.status.description))")
    case .notice(let sentence): note(trouble: sentence.asSentence)
    case .text(let text):
      messages =
        messages.suffix(AppLimits.messages - 1) + [Line(TerminalText(verbatim: text), .address, height: 6)]
    case .finished(let summary):
      let shortfall = OutcomeText(of: transfer, summary: summary).shortfall
      let verb = transfer.direction == .outgoing ? "Sent" : "Received"
      status = [
        shortfall.map { Line($0.asSentence, .failure, height: 4) }
          ?? Line("\(verb) \(transfer.offer.headline)", .success, height: 2)
      ]
      end = shortfall == nil ? .done : .failed
    case .failed(let error, _): end = note(failure: error)
    case .declined, .withdrawn: status = []
    default: break
    }
    if event.isLast { progress = nil }
    // A page outlasts its transfers.
    if !isPage { ending = ending ?? end }
  }

  private mutating func note(failure error: any Error) -> Ending {
    let isStopped = NearbyError(wrapping: error).code == .cancelled
    status = isStopped ? [Line("Cancelled")] : Line.explaining(error, about: device?.name)
    return isStopped ? .stopped : .failed
  }

  private mutating func note(trouble: @autoclosure () -> TerminalText) {
    troubleCount += 1
    if troubles.count < AppLimits.troubles { troubles.append(Line(trouble(), .warning, height: 3)) }
  }
}
