import Nearby
import NearbySystem
import NearbyTransfer

/// One accepted transfer from one of our senders, over as many links as it takes.
///
/// Between links it is a suspended task and an offer: no place among the running, no thread and no buffer.
final class ReceiveJob: Sendable {
  private enum Phase {
    case linked, waiting, over
    /// The same command has been run again.
    case superseded
  }

  private struct State {
    var phase: Phase = .linked
    /// The invitation on which to run next.
    var invitation: Invitation?
  }

  private let accepted: AcceptedTransfer
  private let incoming: IncomingTransfer
  private let sender: DeviceID
  private let context: ReceivingContext
  private let state: Monitor<State>

  private var transfer: Transfer { accepted.transfer }
  private var offer: Offer { incoming.offer }

  init(_ accepted: AcceptedTransfer, invitation: Invitation, context: ReceivingContext) {
    let (transfer, offer, peer) = (accepted.transfer, accepted.transfer.offer, invitation.peer)
    incoming =
      switch accepted.target.kind {
      case .inbox(let inbox):
        IncomingTransfer(
          accepting: offer, from: peer, into: inbox, allowing: [offer.permission], options: accepted.options,
          onText: accepted.deliver, onEvent: transfer.forward)
      case .sink(let sink):
        IncomingTransfer(
          accepting: offer, from: peer, writingTo: sink, options: accepted.options, onText: accepted.deliver,
          onEvent: transfer.forward)
      }
    self.accepted = accepted
    self.context = context
    sender = peer.id
    state = Monitor(State(invitation: invitation))
  }

  var isWaiting: Bool { state.read { $0.phase == .waiting } }

  /// Takes an invitation that carries on this transfer. Consent holds for the same ID and the same offer.
  func takeRedial(_ invitation: Invitation, offering offer: Offer) -> Bool {
    guard invitation.peer.id == sender, offer == self.offer else { return false }
    let (isTaken, outdated) = state.update { state in
      [.linked, .waiting].contains(state.phase)
        ? (true, exchange(&state.invitation, with: invitation)) : (false, nil)
    }
    outdated?.decline(reason: "it was dialled again")
    return isTaken
  }

  /// Whether `offer` looks like this transfer's command, run again.
  func isRepeated(by offer: Offer, from id: DeviceID) -> Bool {
    id == sender && !offer.names.isEmpty && offer.names == self.offer.names
      && offer.folder == self.offer.folder
  }

  /// Ends this transfer in favour of a new one, if it is only waiting for a redial, or soon will be.
  func giveWay() async {
    _ = try? await withTimeout(ServiceLimits.handOverWait) {
      try await self.state.waitUntil { $0.phase != .linked }
    }
    if leaveWaiting(for: .superseded) { accepted.giveUpRoom() }
  }

  /// Gives up on a sender that has not come back.
  func stopWaiting() { leaveWaiting(for: .over) }

  /// - Returns: A redial that crossed the transfer's success. Its sender has missed the end, and must offer anew.
  func run() async -> Invitation? {
    await accepted.run {
      defer { state.update { $0.phase = .over } }
      return try await transfer.untilStopped(runOverLinks)
    }
    let late = state.update { $0.invitation.take() }
    if case .success = transfer.result { return late }
    late?.decline(
      reason: context.running.isShuttingDown ? .shutDown : NearbyError(.declined, "the transfer is over"))
    return nil
  }

  @discardableResult
  private func leaveWaiting(for phase: Phase) -> Bool {
    state.update { state in
      guard state.phase == .waiting else { return false }
      state.phase = phase
      return true
    }
  }

  @Sendable private func runOverLinks() async throws -> TransferSummary {
    while true {
      if let summary = try await runOverOneLink() { return summary }
      guard offer.isResumable, accepted.target.inbox != nil else {
        throw NearbyError.streamCut(with: transfer.peer)
      }
      try await waitForRedial()
    }
  }

  /// Returns nil when the link is lost, or the sender has given it up and dialled again.
  private func runOverOneLink() async throws -> TransferSummary? {
    guard let invitation = state.update({ $0.invitation.take() }) else { return nil }
    transfer.update { $0.code = invitation.code }
    let options = transfer.sessionOptions(within: context.options.discovery)
    return try await withSession(context.device.local, options: options) { session in
      // Taken before the peer joins, or its leaving could be missed.
      let events = session.events
      do {
        try await invitation.accept(into: session)
        transfer.reportRoute(in: session, to: invitation.peer)
        return try await cancelling {
          try await self.serve(self.firstRequest(in: session, endedBy: events))
        } when: {
          try await self.state.waitUntil { $0.invitation != nil }
        }
      } catch is CancellationError where !Task.isCancelled {
        return nil
      } catch let error as NearbyError where [.linkLost, .withdrawn, .timedOut].contains(error.code) {
        // The other two mean that the sender gave up just as its offer was accepted.
        guard error.code == .linkLost else {
          throw NearbyError(.cancelledByPeer, error.message, cause: error)
        }
        return nil
      }
    }
  }

  private func serve(_ request: TransferRequest) async throws -> TransferSummary {
    transfer.whenStopped { [context] reason in
      if context.running.isShuttingDown { return request.cancel(reason: .shutDown) }
      request.cancel(reason: reason.code == .cancelled ? reason : NearbyError(.declined, reason.message))
    }
    // The action would keep the link, and its buffers, for as long as the sender is waited for.
    defer { transfer.whenStopped { _ in } }
    return try await incoming.run(request)
  }

  /// The sender's user may take a while over the code, or say no and leave.
  private func firstRequest(in session: Session, endedBy events: AsyncStream<SessionEvent>) async throws
    -> TransferRequest
  {
    transfer.report(.waiting(.start))
    let departure = Promise<NearbyError?>()
    return try await cancelling { [peer = transfer.peer] in
      if let request = await session.transferRequests.first(where: { _ in true }) { return request }
      guard let reason = try await departure.value else { throw CancellationError() }
      guard reason.code != .linkLost else { throw reason }
      throw NearbyError(.cancelledByPeer, "\(peer) cancelled the transfer before it began")
    } when: {
      departure.succeed(await events.first { $0.state == .notConnected }?.reason)
    }
  }

  private func waitForRedial() async throws {
    accepted.pause()
    state.update { $0.phase = .waiting }
    // The sender's time starts when it notices the loss, which may be after this side does.
    let patience = offer.retryTime > .zero ? offer.retryTime + ServiceLimits.shortestDial : .zero
    if patience > .zero { transfer.report(.waiting(.redial)) }
    let deadline = ContinuousClock.now + min(patience, ServiceLimits.longestConsent)
    while true {
      try await withTimeout(deadline - .now) {
        try await self.state.waitUntil { $0.invitation != nil || $0.phase != .waiting }
      }
      let turnedAway: Invitation? = try state.update { state in
        if state.phase == .superseded { throw AcceptedTransfer.Superseded() }
        guard state.phase == .waiting, state.invitation != nil else {
          throw NearbyError.linkLost(to: transfer.peer)
        }
        guard accepted.resume() else { return state.invitation.take() }
        state.phase = .linked
        return nil
      }
      guard let turnedAway else { return }
      turnedAway.decline(reason: NearbyError(.noRoom, Refusal.busy.reasonForSender))
    }
  }
}
