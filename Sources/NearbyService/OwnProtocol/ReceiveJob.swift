import Nearby
import NearbySystem
import NearbyTransfer

/// One accepted transfer from one of our senders, which can be run over one link after another.
struct ReceiveJob: Sendable {
  let accepted: AcceptedTransfer

  private let incoming: IncomingTransfer
  private let sender: DeviceID
  private let context: ReceivingContext

  private var transfer: Transfer { accepted.transfer }
  private var offer: Offer { incoming.offer }

  init(_ accepted: AcceptedTransfer, from peer: Peer, after look: EarlyLook?, context: ReceivingContext) {
    let (transfer, offer) = (accepted.transfer, accepted.transfer.offer)
    var options = accepted.options
    options.earlyLook = look
    incoming = IncomingTransfer(
      offer, from: peer, target: accepted.target.kind, intents: [offer.permission], options: options,
      onText: accepted.deliver, onEvent: transfer.forward)
    self.accepted = accepted
    self.context = context
    sender = peer.id
  }

  /// Whether `offer` is a redial. Consent holds for the same ID and the same offer.
  func isCarriedOn(by offer: Offer, from id: DeviceID) -> Bool { id == sender && offer == self.offer }

  /// Whether `offer` looks like this transfer's command, run again.
  func isRepeated(by offer: Offer, from id: DeviceID) -> Bool {
    id == sender && !offer.names.isEmpty && offer.names == self.offer.names
      && offer.folder == self.offer.folder
  }

  func run(over invitation: Invitation, in relay: [UInt8]?, at relays: RelayDesk) async throws
    -> TransferSummary
  {
    transfer.update { $0.code = invitation.code }
    let options = transfer.sessionOptions(within: context.options.discovery)
    return try await withSession(context.device.local, options: options) { session in
      // Taken before the peer joins, or its leaving could be missed.
      let events = session.events
      do {
        try await invitation.accept(into: session)
        transfer.reportRoute(in: session, to: invitation.peer)
        let request = try await firstRequest(in: session, endedBy: events)
        return try await relays.withMember(of: relay, from: invitation.peer, in: session) {
          try await serve(request, as: $0)
        }
      } catch let error as NearbyError where [.withdrawn, .timedOut].contains(error.code) {
        // The sender gave up just as its offer was accepted.
        throw NearbyError(.cancelledByPeer, error.message, cause: error)
      }
    }
  }

  private func serve(_ request: TransferRequest, as member: RelayMember?) async throws -> TransferSummary {
    transfer.whenStopped { [context] reason in
      if context.gate.isShuttingDown.withLock({ $0 }) { return request.cancel(reason: .shutDown) }
      request.cancel(reason: reason.code == .cancelled ? reason : NearbyError(.declined, reason.message))
    }
    // The action would keep the link, and its buffers, for as long as the sender is waited for.
    defer { transfer.whenStopped { _ in } }
    return try await incoming.run(request, as: member)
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
}
