import Nearby
import NearbySystem
import NearbyTransfer

/// The sharer's end of one fetch, over as many links as it takes. Each link has a turn, which ends the one before.
final class ServedFetch: Sendable {
  private enum Phase { case idle, running, waiting, over }

  private struct State {
    var phase: Phase = .idle
    var latestTurn: Int = 0
  }

  /// What one link came to.
  struct Turn {
    fileprivate let fetch: ServedFetch
    fileprivate let number: Int
    fileprivate let outcome: Result<TransferSummary, any Error>

    /// Reports the end of the fetch, unless a later link carries it on. Call it once the link is closed.
    func finish() async { await fetch.finish(self) }
  }

  let transfer: Transfer
  let request: ShareRequest
  let peer: Peer

  private let outgoing: OutgoingTransfer
  private let state: Monitor<State> = Monitor(State())

  init(
    of source: Source, for request: ShareRequest, by invitation: Invitation, from fetcher: RemoteDevice,
    options: OutgoingTransfer.Options, events: EventSink
  ) {
    let options = request.options(over: options)
    let offer = OutgoingTransfer.offer(of: source, options: options)
    var details = Transfer.Details(offer: offer, peer: fetcher, code: invitation.code)
    details.isFetch = true
    transfer = Transfer(.outgoing, details, events: events)
    outgoing = OutgoingTransfer(source, offer: offer, options: options, onEvent: transfer.forward)
    (self.request, peer) = (request, invitation.peer)
    transfer.report(.offered)
    transfer.report(.accepted(.answer))
  }

  var isWaiting: Bool { state.read { $0.phase == .waiting } }
  var isOver: Bool { state.read { $0.phase == .over } }

  /// Claims the fetch for a new link, which must then run it. Returns false if it is over.
  func recall() -> Bool {
    state.update { state in
      if state.phase != .over { state.latestTurn += 1 }
      return state.phase != .over
    }
  }

  /// Gives up on a fetcher that has not come back.
  func stopWaiting() { transfer.stop(because: .linkLost(to: transfer.peer)) }

  func run(in session: Session) async -> Turn {
    let number = state.read(\.latestTurn)
    let outcome = await Result(awaiting: {
      try await state.wait { (state: inout State) -> Void? in
        guard state.latestTurn == number else { throw CancellationError() }
        guard state.phase != .running else { return nil }
        state.phase = .running
        return ()
      }
      defer { state.update { $0.phase = .waiting } }
      transfer.reportRoute(in: session, to: peer)
      return try await cancelling { [self] in
        try await transfer.untilStopped { try await self.outgoing.run(on: session, to: self.peer) }
      } when: {
        try await self.state.waitUntil { $0.latestTurn != number }
      }
    })
    return Turn(fetch: self, number: number, outcome: outcome)
  }

  private func finish(_ turn: Turn) async {
    var outcome = turn.outcome
    if case .failure(let error as NearbyError) = outcome, [.linkLost, .notConnected].contains(error.code) {
      outcome = .failure(NearbyError.linkLost(to: transfer.peer))
      await waitForRedial(after: turn.number)
    }
    let isLast = state.update { state in
      guard state.latestTurn == turn.number, state.phase != .over else { return false }
      state.phase = .over
      return true
    }
    if isLast { transfer.end(with: outcome) }
  }

  private func waitForRedial(after turn: Int) async {
    guard case let time = request.terms.retryTime, time > .zero, state.read(\.latestTurn) == turn else {
      return
    }
    transfer.report(.waiting(.redial))
    _ = try? await withTimeout(min(time + ServiceLimits.shortestDial, ServiceLimits.longestFetchWait)) {
      try await self.transfer.untilStopped { try await self.state.waitUntil { $0.latestTurn != turn } }
    }
  }
}
