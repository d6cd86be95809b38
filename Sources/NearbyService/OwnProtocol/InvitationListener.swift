import Nearby
import NearbySystem
import NearbyTransfer

/// The way in for our own senders: each invitation carries a request, and gets a session of its own.
final class InvitationListener: OfferListener {
  private let port: UInt16?
  private let context: ReceivingContext
  private let restores: ShelfServer
  private let relays: RelayDesk
  private let notices: NoticeDesk
  private let visits: Visits<ReceiveJob> = Visits(
    mostWaiting: ServiceLimits.waitingTransfers, longestWait: ServiceLimits.longestConsent)

  init(port: UInt16?, context: ReceivingContext) {
    self.port = port
    self.context = context
    (relays, notices) = (RelayDesk(context: context), NoticeDesk(context: context))
    restores = ShelfServer(
      behind: context.gate, discovery: context.options.discovery, options: OutgoingTransfer.Options())
  }

  func listen(while body: () async throws -> Void) async throws {
    try await context.gate.listen(
      on: port, isVisible: context.options.isVisible, discovery: context.options.discovery, taking: take,
      while: body)
  }

  @Sendable private func take(_ request: Request, by invitation: Invitation) async throws {
    switch request {
    case .offer(let offer, let folderTag, let relay, let notice):
      let look = notices.takeLook(notice, of: invitation.peer)
      try await receive(offer, begunIn: folderTag, in: relay, after: look, by: invitation)
    case .notice(let notice): try await notices.serve(notice, by: invitation)
    case .pieces(let room): try await relays.serve(room, to: invitation)
    case .pairing: try await pair(by: invitation)
    case .restore: try await restores.serve(context.admitRestore(by: invitation), to: invitation)
    case .fetch: throw NearbyError(.notASharer, "it takes files, and shares none")
    }
  }

  private func receive(
    _ offer: Offer, begunIn folderTag: [UInt8]?, in relay: [UInt8]?, after look: EarlyLook?,
    by invitation: Invitation
  ) async throws {
    let visit =
      if let earlier = try await visits.resume(where: { $0.isCarriedOn(by: offer, from: invitation.peer.id) })
      {
        earlier
      } else {
        try await admit(offer, begunIn: folderTag, after: look, by: invitation)
      }
    let turn = await visit.carry { try await visit.work.run(over: invitation, in: relay, at: self.relays) }
    if let outcome = await visits.settle(turn) { await visit.work.accepted.end(with: outcome) }
  }

  private func admit(
    _ offer: Offer, begunIn folderTag: [UInt8]?, after look: EarlyLook?, by invitation: Invitation
  ) async throws
    -> Visit<ReceiveJob>
  {
    if let folderTag,
      try await folderTag != context.targets.target(for: context.gate.recognising(invitation.caller)).tag
    {
      throw NearbyError(.otherFolder, "the transfer began in another folder")
    }
    for old in visits.all where old.work.isRepeated(by: offer, from: invitation.peer.id) {
      if await old.giveUp(because: AcceptedTransfer.Superseded(), within: ServiceLimits.handOverWait) {
        old.work.accepted.place.leave()
      }
    }
    let accepted = try await context.admit(
      offer, from: invitation.caller, code: invitation.code, resumes: true, withdrawal: invitation.withdrawal)
    if accepted.transfer.peer.isTrusted { await context.device.knownDevices.noteCall(by: invitation) }
    // The one place of `stopsAfterOne` stays taken while its sender is away.
    return visits.begin(
      ReceiveJob(accepted, from: invitation.peer, after: look, context: context), for: accepted.transfer,
      isResumable: offer.isResumable && accepted.target.inbox != nil,
      vacating: context.options.stopsAfterOne ? nil : accepted.place)
  }

  private func pair(by invitation: Invitation) async throws {
    let transfer = try await context.admitPairing(by: invitation)
    do {
      try await transfer.untilStopped { try await Pairing.complete(invitation, as: self.context.device) }
      transfer.report(.paired)
    } catch {
      transfer.end(with: .failure(error))
    }
  }
}
