import Nearby
import NearbySystem
import NearbyTransfer

/// Decides who may read a share, and serves them. Each link carries one request, so an idle browser costs nothing.
final class ShareServer: Sendable {
  /// The sharer's end of one fetch.
  private struct Fetch: Sendable {
    let request: ShareRequest
    let peer: Peer
    let transfer: Transfer
    let outgoing: OutgoingTransfer
  }

  private let tree: SharedTree
  private let gate: Gate
  private let options: Sharer.Options
  /// A yes holds for one run of the fetcher's program, however often that dials.
  private let admitted: Locked<StandingConsents<Peer, Void>> = Locked(
    StandingConsents(limit: ServiceLimits.admittedFetchers))
  private let visits: Visits<Fetch> = Visits(
    mostWaiting: ServiceLimits.waitingFetches, longestWait: ServiceLimits.longestFetchWait)

  private var events: EventSink { gate.events }

  init(of tree: SharedTree, behind gate: Gate, options: Sharer.Options) {
    (self.tree, self.gate, self.options) = (tree, gate, options)
  }

  @Sendable func take(_ request: Request, by invitation: Invitation) async throws {
    guard case .fetch(let mayAsk) = request else {
      throw NearbyError(.notAReceiver, "it shares files, and takes none")
    }
    if admitted.withLock({ $0.entry(for: invitation.peer, at: .now)?.hasLapsed ?? true }) {
      try await admit(invitation, mayAsk: mayAsk)
    }
    admitted.withLock { $0.grant((), to: invitation.peer, at: .now) }
    guard let place = gate.room.place(for: invitation.peer.id) else { throw NearbyError.noRoom }
    let turn = await serve(invitation)
    place.leave()
    if let turn, let outcome = await visits.settle(turn) { turn.visit.work.transfer.end(with: outcome) }
  }

  /// Trust is no right to read.
  private func admit(_ invitation: Invitation, mayAsk: Bool) async throws {
    let isWelcome = options.others == .accept || options.readers.contains(invitation.peer.id)
    // A shell that completes a path must not show on this screen, whatever the answer.
    guard mayAsk else {
      if !isWelcome { throw NearbyError(.declined, "it would have to ask its user") }
      return
    }
    let details = Transfer.Details(.reading(tree.names), with: invitation.caller, code: invitation.code)
    try await gate.consider(details, withdrawal: invitation.withdrawal) { [gate, options] transfer in
      if !isWelcome {
        guard options.others == .ask else { throw Refusal.notTheExpectedSender }
        guard try await gate.ask(about: transfer, otherwise: .nobodyToAsk).intent != nil else {
          throw Refusal.byUser
        }
      }
      transfer.report(.accepted(isWelcome ? .options : .answer))
      transfer.report(.admitted)
    }
  }

  /// Runs one link, and returns what it came to if it carried a fetch.
  private func serve(_ invitation: Invitation) async -> Visit<Fetch>.Turn? {
    let fetcher = await gate.recognising(invitation.caller)
    let served = Locked<Transfer?>(nil)
    let sessionOptions = SessionOptions.ofTwo(within: options.discovery) { served.withLock { $0 } }
    var turn: Visit<Fetch>.Turn?
    do {
      try await withSession(gate.device.local, options: sessionOptions) { session in
        try await invitation.accept(into: session)
        guard let visit = try await answer(invitation, of: fetcher, in: session) else { return }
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
  private func answer(_ invitation: Invitation, of fetcher: RemoteDevice, in session: Session) async throws
    -> Visit<Fetch>?
  {
    let peer = invitation.peer
    guard let stream = try await inTime({ await ShareStream(from: peer, in: session) }) else { return nil }
    do {
      let request = try await inTime(stream.request)
      guard request.lists else {
        let fetch = try await cancelling {
          try await self.fetch(for: request, of: fetcher, by: invitation)
        } when: {
          // Nobody waits for the walk any more.
          for await _ in session.events where session.connectedPeers.isEmpty { break }
        }
        stream.announceTransfer()
        return fetch
      }
      let path = request.paths.first ?? .top
      events.send(.trace("\(fetcher) lists /\(path)"))
      try await inTime { try await stream.sendListing(of: path, in: self.tree) }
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
  private func fetch(for request: ShareRequest, of fetcher: RemoteDevice, by invitation: Invitation)
    async throws -> Visit<Fetch>
  {
    if let earlier = try await visits.resume(where: { $0.peer == invitation.peer && $0.request == request }) {
      return earlier
    }
    let source = try await tree.source(
      of: request.paths, asArchive: request.terms.features.contains(.archive))
    do {
      try source.check(for: request.terms.intent)
    } catch {
      throw NearbyError(.notShared, "a folder holds nothing, and a mirror would empty its copy", cause: error)
    }
    let options = request.options(over: options.transfer)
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
