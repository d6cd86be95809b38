import Nearby
import NearbySystem
import NearbyTransfer

/// The way in for our own senders: each invitation carries an offer, and gets a session of its own.
final class InvitationListener: OfferListener {
  private let port: UInt16?
  private let context: ReceivingContext
  /// Oldest first.
  private let jobs: Locked<[ReceiveJob]> = Locked([])

  init(port: UInt16?, context: ReceivingContext) {
    self.port = port
    self.context = context
  }

  func listen(while body: () async throws -> Void) async throws {
    let options = AdvertiserOptions(
      port: port ?? OwnProtocol.defaultPort, fallsBackToFreePort: port == nil,
      isVisible: context.options.isVisible && !context.isOff, discovery: context.options.discovery)
    try await withAdvertiser(context.device.local, serviceType: OwnProtocol.serviceType, options: options) {
      advertiser in
      let notices = await advertiser.notices(whenUnseen: "senders can reach this receiver only by address")
      context.events.send(.listening(Endpoint(.nearby, port: advertiser.port)))
      for notice in notices { context.events.send(.notice(notice)) }
      try await withThrowingTaskGroup(of: Void.self) { group in
        group.addTask { await self.serve(advertiser) }
        defer { group.cancelAll() }
        try await body()
      }
    }
  }

  private func serve(_ advertiser: Advertiser) async {
    await withDiscardingTaskGroup { group in
      group.addTask { [events = context.events] in
        await events.warnOfAbandonedExchanges(at: advertiser, before: "making an offer")
      }
      if context.options.isVisible { group.addTask { try? await self.followVisibility(with: advertiser) } }
      for await invitation in advertiser.invitations {
        group.addTask {
          if invitation.context.starts(with: Pairing.invitationContext) {
            return await self.pair(by: invitation)
          }
          var next: Invitation? = invitation
          while let invitation = next, let job = await self.job(for: invitation) {
            next = await job.run()
            self.jobs.withLock { $0.removeAll { $0 === job } }
          }
        }
      }
    }
  }

  private func followVisibility(with advertiser: Advertiser) async throws {
    while true {
      let isOff = context.isOff
      advertiser.setVisible(!isOff)
      try await context.openness.waitUntil { ($0.visibility == .off) != isOff }
    }
  }

  /// Nil when the invitation has been declined, or has gone to the transfer that it carries on.
  private func job(for invitation: Invitation) async -> ReceiveJob? {
    let offer: Offer
    do {
      offer = try Offer(invitation)
    } catch {
      invitation.decline(reason: NearbyError(wrapping: error))
      context.events.send(.notice("declined \(invitation.peer): \(error)"))
      return nil
    }
    let others = jobs.withLock { $0 }
    if others.contains(where: { $0.takeRedial(invitation, offering: offer) }) { return nil }
    if let tag = OwnProtocol.folderTag(in: invitation.context), tag != context.target.tag {
      invitation.decline(reason: NearbyError(.otherFolder, "the transfer began in another folder"))
      return nil
    }
    for job in others where job.isRepeated(by: offer, from: invitation.peer.id) { await job.giveWay() }
    let waiting = others.filter(\.isWaiting)
    for job in waiting.dropLast(ServiceLimits.waitingTransfers - 1) { job.stopWaiting() }

    let accepted = await admit(invitation) {
      try await context.admit(offer, from: $0, code: invitation.code, resumes: true, withdrawal: $1)
    }
    guard let accepted else { return nil }
    let job = ReceiveJob(accepted, invitation: invitation, context: context)
    jobs.withLock { $0.append(job) }
    return job
  }

  private func pair(by invitation: Invitation) async {
    let transfer = await admit(invitation) {
      try await context.admitPairing(with: $0, code: invitation.code, withdrawal: $1)
    }
    guard let transfer else { return }
    do {
      try await transfer.untilStopped { try await Pairing.complete(invitation, as: self.context.device) }
      transfer.report(.paired)
    } catch {
      invitation.decline(reason: "it was stopped")
      transfer.end(with: .failure(error))
    }
  }

  /// Nil when `obtain` has thrown, and the invitation has been declined.
  private func admit<Consent>(
    _ invitation: Invitation,
    by obtain: (RemoteDevice, _ withdrawal: @escaping @Sendable () async throws -> NearbyError) async throws
      -> Consent
  ) async -> Consent? {
    context.events.send(
      .trace("\(invitation.peer) calls from \(invitation.address.host), code \(invitation.code)"))
    do {
      return try await obtain(RemoteDevice(invitation.peer, at: [invitation.address])) {
        guard let reason = await invitation.ended() else { throw CancellationError() }
        return reason
      }
    } catch is CancellationError {
      invitation.decline(
        reason: context.running.isShuttingDown ? .shutDown : NearbyError(.declined, "it was stopped"))
    } catch {
      invitation.decline(reason: NearbyError(wrapping: error))
    }
    return nil
  }
}

extension EventSink {
  /// Runs until the advertiser ends, or the task is cancelled.
  func warnOfAbandonedExchanges(at advertiser: Advertiser, before step: String) async {
    for await exchange in advertiser.abandonedExchanges {
      send(
        .notice(
          "\(exchange.peer) at \(exchange.address.host) left before \(step); "
            + "if this repeats, compare codes with care"))
    }
  }
}
