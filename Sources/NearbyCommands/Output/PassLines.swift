import Nearby
import NearbyFrontEnd
import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// Tells people of one watch's later passes: in at most one line for each period, and of each trouble once.
final class PassLines: Sendable {
  private struct State {
    var counts: [FileResult.Status: Int] = [:]
    /// The last file that was saved or removed.
    var latest: RelativePath?
    var isWaiting: Bool = false
    var saidTroubles: Set<String> = []
    var failure: NearbyError.Code?
  }

  private let output: CommandOutput
  private let state: Locked<State> = Locked(State())

  init(output: CommandOutput) { self.output = output }

  func print(_ event: Transfer.Event, of transfer: Transfer) {
    switch event {
    case .file(let file) where ![.identical, .extra].contains(file.status):
      let count = state.withLock { state in
        if [.saved, .removed].contains(file.status) { state.latest = file.path }
        state.counts[file.status, default: 0] += 1
        return state.counts[file.status, default: 0]
      }
      guard let reason = file.reason, count <= FrontEndLimits.namesShown else { return }
      once("\(file.path): \(file.status): \(reason)", output.complain)
    case .notice(let sentence): once(sentence) { output.notice($0) }
    case .failed(let error, _) where !(error.cause is CancellationError):
      let isAway = [.peerNotFound, .unreachable, .linkLost].contains(error.code)
      let code = isAway ? .unreachable : error.code
      guard state.withLock({ exchange(&$0.failure, with: code) }) != code else { return }
      if isAway {
        output.notice("\(transfer.peer) is away; its changes follow when it is back")
      } else {
        output.fail(error)
      }
    case .finished(let summary):
      if let hold = OutcomeText(of: transfer, summary: summary).hold { once(hold) { output.notice($0) } }
      let isDue = state.withLock { state in
        state.failure = nil
        return !state.counts.isEmpty && !exchange(&state.isWaiting, with: true)
      }
      if isDue { sumUp(for: transfer.peer, going: transfer.direction) }
    default: break
    }
  }

  private func once(_ trouble: String, _ say: (String) -> Void) {
    let isNews = state.withLock { state in
      if state.saidTroubles.count >= CommandLimits.passTroubles { state.saidTroubles = [] }
      return state.saidTroubles.insert(trouble).inserted
    }
    if isNews { say(trouble) }
  }

  /// Prints what has happened since the last line, and again after a period for as long as there is more.
  private func sumUp(for peer: RemoteDevice, going direction: Transfer.Direction) {
    let (counts, latest) = state.withLock { state in
      state.isWaiting = !state.counts.isEmpty
      return (exchange(&state.counts, with: [:]), state.latest.take())
    }
    guard !counts.isEmpty else { return }
    if let latest {
      let figures = [FileResult.Status.saved, .removed, .skipped, .failed].compactMap { status in
        counts[status].map { "\($0) \(status)" }
      }
      let name: TerminalText =
        "\(bytes: latest.bytes, .bold)" + (counts.values.reduce(0, +) > 1 ? " and more" : "")
      output.success(
        "\(name) \(direction == .outgoing ? "to" : "from") \(peer.text): \(figures.joined(separator: ", "))")
    }
    Task {
      try await Task.sleep(for: CommandLimits.passLinePeriod)
      sumUp(for: peer, going: direction)
    }
  }
}
