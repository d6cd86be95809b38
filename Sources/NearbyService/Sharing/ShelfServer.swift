import Nearby
import NearbySystem
import NearbyTransfer

/// Lists and sends to fetchers that have been let in. Each link carries one request, so an idle browser costs nothing.
final class ShelfServer: Sendable {
  /// The sharer's end of one fetch.
  private struct Fetch: Sendable {
    let request: ShareRequest
    let peer: Peer
    let transfer: Transfer
    let outgoing: OutgoingTransfer
  }

  private let gate: Gate
  private let discovery: DiscoveryOptions
  private let options: OutgoingTransfer.Options
  private let visits: Visits<Fetch> = Visits(
    mostWaiting: ServiceLimits.waitingFetches, longestWait: ServiceLimits.longestFetchWait)

  private var events: EventSink { gate.events }

  init(behind gate: Gate, discovery: DiscoveryOptions, options: OutgoingTransfer.Options) {
    (self.gate, self.discovery, self.options) = (gate, discovery, options)
  }

  func serve(_ shelf: any Shelf, to invitation: Invitation) async throws {
    guard let place = gate.room.place(for: invitation.peer.id) else { throw NearbyError.noRoom }
    let turn = await run(invitation, at: shelf)
    place.leave()
    if let turn, let outcome = await visits.settle(turn) { turn.visit.work.transfer.end(with: outcome) }
  }

  /// Runs one link, and returns what it came to if it carried a fetch.
  private func run(_ invitation: Invitation, at shelf: any Shelf) async -> Visit<Fetch>.Turn? {
    let fetcher = await gate.recognising(invitation.caller)
    let served = Locked<Transfer?>(nil)
    let sessionOptions = SessionOptions.ofTwo(within: discovery) { served.withLock { $0 } }
    var turn: Visit<Fetch>.Turn?
    do {
      try await withSession(gate.device.local, options: sessionOptions) { session in
        try await invitation.accept(into: session)
        guard let visit = try await answer(invitation, of: fetcher, at: shelf, in: session) else { return }
        let fetch = visit.work
        served.withLock { $0 = fetch.transfer }
        fetch.transfer.reportRoute(in: session, to: fetch.peer)
        turn = await visit.carry { try await fetch.outgoing.run(on: session, to: fetch.peer) }
      }
    } catch {
      events.send(.trace("The request of \(fetcher) has ended: \(error)"))
    }
    return turn
  }

  /// Answers the link's request, and returns the fetch that is now to run, if it asks for one.
  private func answer(
    _ invitation: Invitation, of fetcher: RemoteDevice, at shelf: any Shelf, in session: Session
  ) async throws
    -> Visit<Fetch>?
  {
    let peer = invitation.peer
    guard let stream = try await inTime({ await ShareStream(from: peer, in: session) }) else { return nil }
    do {
      let request = try await inTime(stream.request)
      guard request.lists else {
        let fetch = try await cancelling {
          try await self.fetch(for: request, of: fetcher, at: shelf, by: invitation)
        } when: {
          // Nobody waits for the walk any more.
          for await _ in session.events where session.connectedPeers.isEmpty { break }
        }
        try? await stream.announceTransfer(answering: request)
        return fetch
      }
      let path = request.paths.first ?? .top
      events.send(.trace("\(fetcher) lists /\(path)"))
      try await inTime { try await shelf.sendListing(of: path, on: stream) }
      return nil
    } catch {
      stream.refuse(because: error)
      if let error = error as? NearbyError, [.unreadableSource, .limitExceeded].contains(error.code) {
        events.send(.notice("cannot serve \(fetcher): \(error)"))
      }
      throw error
    }
  }

  /// The fetch that `request` began over an earlier link, or else a new one.
  private func fetch(
    for request: ShareRequest, of fetcher: RemoteDevice, at shelf: any Shelf, by invitation: Invitation
  )
    async throws -> Visit<Fetch>
  {
    if let earlier = try await visits.resume(where: { $0.peer == invitation.peer && $0.request == request }) {
      return earlier
    }
    let source = try await shelf.source(for: request)
    do {
      try source.check(for: request.terms.intent)
    } catch {
      throw NearbyError(.notShared, "a folder holds nothing, and a mirror would empty its copy", cause: error)
    }
    let options = request.options(over: self.options)
    let offer = OutgoingTransfer.offer(of: source, options: options)
    let transfer = Transfer(
      .outgoing, Transfer.Details(.fetch(offer), with: fetcher, code: invitation.code), events: events)
    let outgoing = OutgoingTransfer(source, offer: offer, options: options, onEvent: transfer.forward)
    transfer.report(.offered)
    transfer.report(.accepted(.answer))
    let fetch = Fetch(request: request, peer: invitation.peer, transfer: transfer, outgoing: outgoing)
    return visits.begin(fetch, for: transfer, isResumable: true)
  }

  private func inTime<Value: Sendable>(_ body: @escaping @Sendable () async throws -> Value) async throws
    -> Value
  {
    guard let value = try await withTimeout(ServiceLimits.requestTime, body) else {
      throw NearbyError(.timedOut, "it took too long")
    }
    return value
  }
}
