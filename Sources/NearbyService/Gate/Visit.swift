import Nearby
import NearbySystem
import NearbyTransfer

/// An accepted request at a gate, over as many links as it takes. Each link has a turn, which ends the one before.
///
/// Between links it is a suspended task and its `work`: no place in the room, no thread and no buffer.
final class Visit<Work: Sendable>: Sendable {
  typealias Outcome = Result<TransferSummary, any Error>

  /// What one link came to.
  struct Turn {
    let visit: Visit
    fileprivate let number: Int
    fileprivate let outcome: Outcome
  }

  private enum Phase { case linked, waiting, over }

  private struct State {
    var phase: Phase = .linked
    /// The number of the latest link to arrive, and of the one that has the turn.
    var arrived: Int = 0
    var current: Int = 0
    /// Why its wait was cut short, if not for a lost link.
    var interruption: (any Error)?
  }

  let work: Work

  private let transfer: Transfer
  private let place: Room.Place?
  /// How long a lost link is waited for. Nil for a request that cannot resume.
  private let patience: Duration?
  private let state: Monitor<State> = Monitor(State())

  fileprivate init(_ work: Work, for transfer: Transfer, place: Room.Place?, patience: Duration?) {
    (self.work, self.transfer, self.place, self.patience) = (work, transfer, place, patience)
  }

  fileprivate var isWaiting: Bool { state.read { $0.phase == .waiting } }

  /// Runs the link that has the turn, until it ends or the peer has dialled again. Pass the result to `settle`.
  func carry(_ link: @escaping @Sendable () async throws -> TransferSummary) async -> Turn {
    let number = state.read(\.current)
    let outcome = await Result(awaiting: {
      try await transfer.untilStopped {
        try await cancelling(link) { try await self.state.waitUntil { $0.arrived != number } }
      }
    })
    guard case .failure(let error) = outcome, transfer.stopReason == nil, !Task.isCancelled,
      error is CancellationError || (error as? NearbyError)?.meansLostLink == true
    else { return turn(number, outcome, then: .over) }
    guard let patience else {
      return turn(number, .failure(NearbyError.streamCut(with: transfer.peer)), then: .over)
    }
    place?.leave()
    if patience > .zero { transfer.report(.waiting(.redial)) }
    return turn(number, .failure(NearbyError.linkLost(to: transfer.peer)), then: .waiting)
  }

  /// Ends the wait for a redial, if it waits or does so within `time`. Returns whether it did.
  func giveUp(because reason: any Error, within time: Duration) async -> Bool {
    _ = try? await withTimeout(time) { try await self.state.waitUntil { $0.phase != .linked } }
    return endWait(because: reason)
  }

  @discardableResult
  fileprivate func endWait(because reason: (any Error)?) -> Bool {
    state.update { state in
      guard state.phase == .waiting else { return false }
      (state.phase, state.interruption) = (.over, reason)
      return true
    }
  }

  /// Gives the turn to a new link. Returns false if the request has ended first.
  fileprivate func takeOver() async throws -> Bool {
    let number = state.update { state in
      state.arrived += 1
      return state.arrived
    }
    return try await state.wait { (state: inout State) -> Bool? in
      guard state.arrived == number else { throw NearbyError(.declined, "it was dialled again") }
      guard state.phase == .waiting else { return state.phase == .linked ? nil : false }
      guard place?.take() ?? true else { throw NearbyError.noRoom }
      (state.phase, state.current) = (.linked, number)
      return true
    }
  }

  /// Nil when a later link has taken over.
  fileprivate func outcome(of turn: Turn) async -> Outcome? {
    let hasMovedOn: @Sendable (State) -> Bool = { [number = turn.number] in
      $0.current != number || $0.phase != .waiting
    }
    let wait = await Result(awaiting: {
      if state.read(hasMovedOn) { return }
      try await withTimeout(patience) {
        try await self.transfer.untilStopped { try await self.state.waitUntil(hasMovedOn) }
      }
    })
    return state.update { state in
      guard state.current == turn.number else { return nil }
      state.phase = .over
      return state.interruption.map(Outcome.failure) ?? wait.flatMap { turn.outcome }
    }
  }

  private func turn(_ number: Int, _ outcome: Outcome, then phase: Phase) -> Turn {
    state.update { $0.phase = phase }
    return Turn(visit: self, number: number, outcome: outcome)
  }
}

/// The visits at one gate, among which a redial finds its own.
final class Visits<Work: Sendable>: Sendable {
  private let mostWaiting: Int
  private let longestWait: Duration
  private let visits: Locked<[Visit<Work>]> = Locked([])

  /// Past `mostWaiting`, the oldest of those that wait for a redial ends.
  init(mostWaiting: Int, longestWait: Duration) {
    (self.mostWaiting, self.longestWait) = (mostWaiting, longestWait)
  }

  /// Oldest first.
  var all: [Visit<Work>] { visits.withLock { $0 } }

  /// A new visit, which the caller must `carry`. It leaves `place` while it has no link, and needs it to go on.
  func begin(_ work: Work, for transfer: Transfer, isResumable: Bool, vacating place: Room.Place? = nil)
    -> Visit<Work>
  {
    // The peer's time starts when it notices the loss, which may be after this side does.
    let retryTime = transfer.offer.retryTime
    let patience = retryTime > .zero ? min(retryTime + ServiceLimits.shortestDial, longestWait) : .zero
    let visit = Visit(work, for: transfer, place: place, patience: isResumable ? patience : nil)
    visits.withLock { $0.append(visit) }
    return visit
  }

  /// The visit that a new link carries on, which the caller must `carry`. Its earlier link has ended by then.
  ///
  /// - Returns: Nil if there is none, or it has just ended, so that the peer has missed the end and starts anew.
  /// - Throws: What to tell the peer.
  func resume(where isMeant: (Work) -> Bool) async throws -> Visit<Work>? {
    guard let visit = all.last(where: { isMeant($0.work) }) else { return nil }
    return try await visit.takeOver() ? visit : nil
  }

  /// Waits for a redial if the turn's link was lost. Call it once that link is closed.
  ///
  /// - Returns: How the request has ended, or nil if a later link carries it on.
  func settle(_ turn: Visit<Work>.Turn) async -> Visit<Work>.Outcome? {
    for visit in all.filter(\.isWaiting).dropLast(mostWaiting) { visit.endWait(because: nil) }
    guard let outcome = await turn.visit.outcome(of: turn) else { return nil }
    visits.withLock { $0.removeAll { $0 === turn.visit } }
    return outcome
  }
}
