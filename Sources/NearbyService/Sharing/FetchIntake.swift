import Nearby
import NearbySystem
import NearbyTransfer

/// Takes the transfer that answers a fetch, and no other.
final class FetchIntake: Sendable {
  private let request: ShareRequest
  private let target: IntakeTarget
  private let removalLimit: RemovalLimit
  /// Whether the user has typed each name that is asked for.
  private let isSpeltOut: Bool
  /// It carries on over a new link, unless the sharer has forgotten it and offers anew.
  private let latest: Locked<IncomingTransfer?> = Locked(nil)

  init(
    for request: ShareRequest, isSpeltOut: Bool, into target: IntakeTarget, removalLimit: RemovalLimit = .half
  ) {
    self.removalLimit = removalLimit
    (self.request, self.isSpeltOut, self.target) = (request, isSpeltOut && !request.paths.isEmpty, target)
  }

  private var isSink: Bool { if case .sink = target { true } else { false } }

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
    if isSink, offer.entryCount != 1 || offer.fileCount != 1 || latest.withLock({ $0 != nil }) {
      let error = NearbyError(.invalidArgument, "only one file, and no folder, can go to standard output")
      offered.cancel(reason: NearbyError(.cancelled, "it takes only one file"))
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
    options.startupFiles = isSpeltOut ? .offered : .refused
    let incoming = IncomingTransfer(
      offer, from: peer, target: target, intents: [request.terms.permission], options: options,
      onText: { _ in }, onEvent: transfer.forward)
    latest.withLock { $0 = incoming }
    transfer.update { ($0.kind, $0.canResume) = (.fetch(offer), offer.leavesPartials && !isSink) }
    transfer.report(.offered)
    return incoming
  }
}
