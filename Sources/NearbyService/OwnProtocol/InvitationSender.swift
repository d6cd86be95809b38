package import Nearby
import NearbyTransfer

/// The way out to our own receivers: an invitation that carries the offer, then a transfer in a session of two.
struct InvitationSender: ProtocolSender, PeerFinder {
  let context: SendingContext

  func send(_ job: SendJob, by dial: Dial) async throws -> TransferSummary {
    let (transfer, outgoing) = (job.transfer, job.outgoing)
    let request = Request.offer(
      outgoing.offer, folderTag: outgoing.folderTag, relay: job.relay?.token,
      notice: context.options.noticeToken)
    return try await job.call.make(request, by: dial) { session, peer in
      defer {
        transfer.update { $0.canResume = outgoing.receiverKeepsFiles && outgoing.offer.leavesPartials }
      }
      transfer.reportRoute(in: session, to: peer)
      return try await outgoing.run(on: session, to: peer, in: job.relay)
    }
  }
}

extension Sender {
  /// Finds one of our receivers as `send` would, and runs `body` on a link to it, for which nobody is asked.
  package func probe<Value: Sendable>(
    _ selector: PeerSelector, _ body: @escaping @Sendable (Probe) async throws -> Value
  ) async throws -> Value {
    try await context.refresh()
    let search = RecipientSearch(in: directory, for: context.options.searchTime) { [context] dial in
      let destination = Destination(addresses: dial.addresses, id: dial.id)
      return try await withProbe(context.device.local, to: destination, over: context.options.discovery.media)
      {
        probe in
        let peer = context.recognising(RemoteDevice(probe.peer, at: [probe.address]), answering: dial)
        try dial.admit(peer)
        if dial.written != nil, peer.hasAnotherKey { throw NearbyError.keyChanged(to: peer) }
        return try await body(probe)
      }
    }
    return try await search.reach(selector)
  }
}
