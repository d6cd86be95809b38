import Nearby
import NearbySystem
import NearbyTransfer

/// Serves the fetchers that have been let in. Each link carries one request, so an idle browser costs nothing.
final class ShareServer: Sendable {
  private struct State {
    /// The device behind each request that is being served.
    var running: [DeviceID] = []
    /// Oldest first.
    var fetches: [ServedFetch] = []
  }

  private let tree: SharedTree
  private let device: LocalDevice
  private let options: Sharer.Options
  private let events: EventSink
  private let state: Locked<State> = Locked(State())

  init(of tree: SharedTree, on device: LocalDevice, options: Sharer.Options, events: EventSink) {
    (self.tree, self.device, self.options, self.events) = (tree, device, options, events)
  }

  func serve(_ invitation: Invitation, of fetcher: RemoteDevice) async {
    let id = invitation.peer.id
    guard takeRoom(for: id) else {
      return invitation.decline(reason: NearbyError(.noRoom, Refusal.busy.reasonForSender))
    }
    let served = Locked<Transfer?>(nil)
    let sessionOptions = SessionOptions.ofTwo(within: options.discovery) { served.withLock { $0 } }
    var turn: ServedFetch.Turn?
    do {
      try await withSession(device.local, options: sessionOptions) { session in
        try await invitation.accept(into: session)
        guard let fetch = try await answer(invitation, of: fetcher, in: session) else { return }
        served.withLock { $0 = fetch.transfer }
        turn = await fetch.run(in: session)
      }
    } catch {
      events.send(.trace("The request of \(fetcher) has ended: \(error)"))
    }
    let waiting = state.withLock { state in
      if let index = state.running.firstIndex(of: id) { state.running.remove(at: index) }
      return state.fetches.filter(\.isWaiting)
    }
    for fetch in waiting.dropLast(ServiceLimits.waitingFetches) { fetch.stopWaiting() }
    await turn?.finish()
    state.withLock { $0.fetches.removeAll(where: \.isOver) }
  }

  private func takeRoom(for id: DeviceID) -> Bool {
    state.withLock { state in
      guard state.running.count < ServiceLimits.runningRequests,
        state.running.count(where: { $0 == id }) < ServiceLimits.requestsOfOneDevice
      else { return false }
      state.running.append(id)
      return true
    }
  }

  /// Answers the link's request, and returns the fetch that is now to run, if it asks for one.
  private func answer(_ invitation: Invitation, of fetcher: RemoteDevice, in session: Session) async throws
    -> ServedFetch?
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
    async throws -> ServedFetch
  {
    let earlier = state.withLock { $0.fetches }.first {
      $0.peer == invitation.peer && $0.request == request && $0.recall()
    }
    if let earlier { return earlier }
    let source = try await tree.source(
      of: request.paths, asArchive: request.terms.features.contains(.archive))
    do {
      try source.check(for: request.terms.intent)
    } catch {
      throw NearbyError(.notShared, "a folder holds nothing, and a mirror would empty its copy", cause: error)
    }
    let fetch = ServedFetch(
      of: source, for: request, by: invitation, from: fetcher,
      options: options.transfer, events: events)
    state.withLock { $0.fetches.append(fetch) }
    return fetch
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
