import Nearby
import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// One accepted transfer from a Nearby peer, over as many links as it takes.
final class ReceiveJob: Sendable {
  /// The sender has started the same command again, and that transfer takes over.
  struct Superseded: Error {}

  private struct State {
    var isLinked: Bool = true
    var isOver: Bool = false
    var isSuperseded: Bool = false
    var redial: Invitation?
    var transfer: IncomingTransfer?
  }

  private let sender: DeviceID
  private let report: TransferReport
  private let place: SavingPlace
  private let local: LocalPeer
  private let output: CommandOutput
  private let state: Monitor<State> = Monitor(State())

  private var offer: Offer { report.offer }

  init(
    from sender: DeviceID, report: TransferReport, place: SavingPlace, local: LocalPeer, output: CommandOutput
  ) {
    self.sender = sender
    self.report = report
    self.place = place
    self.local = local
    self.output = output
  }

  /// Takes an invitation that carries on this transfer. Consent holds for the same ID and the same offer.
  func takeRedial(_ invitation: Invitation, offering offer: Offer) -> Bool {
    guard invitation.peer.id == sender, offer == self.offer else { return false }
    let (isTaken, outdated) = state.update { state in
      state.isOver ? (false, nil) : (true, exchange(&state.redial, with: invitation))
    }
    outdated?.decline(reason: "it was dialled again")
    return isTaken
  }

  /// Whether `offer` looks like this transfer's command, run again.
  func isRepeated(by offer: Offer, from id: DeviceID) -> Bool {
    id == sender && !offer.names.isEmpty && offer.names == self.offer.names
      && offer.folder == self.offer.folder
  }

  /// Ends this transfer if it is only waiting for a redial, or soon will be. Returns whether it did.
  func giveWay() async -> Bool {
    let gaveWay = try? await withTimeout(CommandLimits.handOverWait) {
      try await self.state.wait { (state: inout State) -> Bool? in
        if state.isOver || state.isSuperseded { return false }
        state.isSuperseded = !state.isLinked
        return state.isSuperseded ? true : nil
      }
    }
    return gaveWay ?? false
  }

  func run(accepting first: Invitation) async throws -> TransferSummary {
    defer {
      state.update { state in
        state.isOver = true
        return state.redial.take()
      }?.decline(reason: "the transfer is over")
    }
    var invitation = first
    while true {
      if let summary = try await runOverOneLink(invitation) { return summary }
      guard offer.isResumable, place.canResume else { throw NearbyError.streamCut(with: report.party) }
      invitation = try await nextRedial()
    }
  }

  /// Returns nil when the link is lost, or the sender has given it up and dialled again.
  private func runOverOneLink(_ invitation: Invitation) async throws -> TransferSummary? {
    try await withSession(local, options: SessionOptions(maximumPeers: 2)) { session in
      // Taken before the peer joins, or its leaving could be missed.
      let events = session.events
      do {
        try await invitation.accept(into: session)
        return try await withThrowingTaskGroup(of: TransferSummary?.self) { group in
          group.addTask {
            try await self.serve(self.firstRequest(after: invitation, in: session, unlessEndedBy: events))
          }
          group.addTask {
            try await self.state.waitUntil { $0.redial != nil }
            return nil
          }
          defer { group.cancelAll() }
          return try await group.next() ?? nil
        }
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
    let peer = request.peer
    guard request.offer.asInvited == offer else {
      request.decline(reason: "that is not the offer that was accepted")
      throw NearbyError(.protocolViolation, "\(peer) began to send something other than it had offered")
    }
    if let transfer = state.read(\.transfer) { return try await transfer.run(request) }
    let transfer = try place.transfer(of: request.offer, from: peer, report: report)
    do {
      // Before the transfer is confirmed, so that a message that cannot be shown is not reported as sent.
      if let text = request.offer.text { try place.deliver(text, report: report) }
    } catch {
      request.decline(reason: "\(error)")
      throw error
    }
    state.update { $0.transfer = transfer }
    return try await transfer.run(request)
  }

  /// The sender's user may take a while over `--verify`, or say no and leave.
  private func firstRequest(
    after invitation: Invitation, in session: Session, unlessEndedBy events: AsyncStream<SessionEvent>
  ) async throws
    -> TransferRequest
  {
    try await withThrowingTaskGroup(of: TransferRequest?.self) { group in
      group.addTask { [output, party = report.party] in
        let hint: TerminalText = "Waiting for \(party.text) to begin, code \(invitation.code, .accent)"
        return await output.whileWaiting(longerThan: CommandLimits.verificationHint, say: hint) {
          await session.transferRequests.first { _ in true }
        }
      }
      group.addTask {
        let reason = await events.first { $0.state == .notConnected }?.reason
        if let reason, reason.code == .linkLost { throw reason }
        return nil
      }
      defer { group.cancelAll() }
      if case let request?? = try await group.next() { return request }
      try Task.checkCancellation()
      throw NearbyError(
        .cancelledByPeer, "\(report.party.description) cancelled the transfer before it began")
    }
  }

  private func nextRedial() async throws -> Invitation {
    state.update { $0.isLinked = false }
    // The sender's time starts when it notices the loss, which may be after this side does.
    let patience = offer.retryTime > .zero ? offer.retryTime + CommandLimits.shortestDial : .zero
    if patience > .zero { report.interrupted("link lost, waiting for the sender") }
    let redial = try await withTimeout(min(patience, CommandLimits.longestConsent)) {
      try await self.state.wait { (state: inout State) -> Invitation? in
        if state.isSuperseded { throw Superseded() }
        if state.redial != nil { state.isLinked = true }
        return state.redial.take()
      }
    }
    guard let redial else {
      throw NearbyError(
        .linkLost,
        "lost the link to \(report.party.description); what has arrived is kept, so sending again resumes")
    }
    return redial
  }
}
