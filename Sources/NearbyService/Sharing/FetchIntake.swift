import Nearby
import NearbySystem
import NearbyTransfer

/// Takes the transfer that answers a fetch, and no other.
final class FetchIntake: Sendable {
  private let request: ShareRequest
  private let inbox: Inbox
  private let removalLimit: RemovalLimit
  /// It carries on over a new link, unless the sharer has forgotten it and offers anew.
  private let latest: Locked<IncomingTransfer?> = Locked(nil)

  init(for request: ShareRequest, into inbox: Inbox, removalLimit: RemovalLimit) {
    (self.request, self.inbox, self.removalLimit) = (request, inbox, removalLimit)
  }

  func receive(from peer: Peer, in session: Session, as transfer: Transfer) async throws -> TransferSummary {
    guard let offered = await session.transferRequests(from: peer).first(where: { _ in true }) else {
      try Task.checkCancellation()
      throw NearbyError.linkLost(to: transfer.peer)
    }
    let offer = offered.offer
    guard request.isAnswered(by: offer) else {
      let error = NearbyError(.protocolViolation, "\(transfer.peer) sent something that was not asked for")
      offered.cancel(reason: error)
      throw error
    }
    let incoming = latest.withLock { $0?.offer == offer ? $0 : nil } ?? begin(offer, from: peer, as: transfer)
    transfer.reportRoute(in: session, to: peer)
    return try await incoming.run(offered)
  }

  private func begin(_ offer: Offer, from peer: Peer, as transfer: Transfer) -> IncomingTransfer {
    var options = IncomingTransfer.Options()
    options.removalLimit = removalLimit
    // With paths, the offer has just the names that were asked for.
    options.startupFiles = request.paths.isEmpty ? .refused : .offered
    let incoming = IncomingTransfer(
      accepting: offer, from: peer, into: inbox, allowing: [request.terms.permission], options: options,
      onEvent: transfer.forward)
    latest.withLock { $0 = incoming }
    transfer.update { ($0.kind, $0.canResume) = (.fetch(offer), offer.leavesPartials) }
    transfer.report(.offered)
    return incoming
  }
}
