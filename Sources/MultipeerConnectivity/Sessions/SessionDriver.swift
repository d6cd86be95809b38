import Foundation
import Nearby
import Synchronization

/// Runs the `Session` behind an `MCSession`, which it holds weakly, so that dropping that ends it.
final class SessionDriver: Sendable {
  /// A peer that the delegate knows as connected.
  struct Member: Sendable {
    let peer: Peer
    let peerID: MCPeerID
    let session: Session
    let messages: SendQueue
    var streams: [SendQueue] = []
  }

  private struct State {
    var members: [Member] = []
    /// The peers that are connecting or connected.
    var linked: Set<Peer> = []
    var invitations: [UUID: (id: DeviceID, task: Task<Void, any Error>)] = [:]
    var running: Task<Void, Never>?
    /// The latest leaving or dropping, which whatever joins next must follow.
    var departure: Task<Void, Never>?
  }

  private typealias Datagram = (bytes: [UInt8], peers: [Peer])

  let local: Result<LocalPeer, any Error>
  let queue: DispatchQueue = DispatchQueue(label: "MCSession")
  private let owner: Weak<MCSession> = Weak()
  private let state: Mutex<State> = Mutex(State())
  private let opened:
    (task: Task<Session, any Error>, by: AsyncThrowingStream<Session, any Error>.Continuation) =
      Task.awaitingFirstValue()
  private let datagrams: (stream: AsyncStream<Datagram>, continuation: AsyncStream<Datagram>.Continuation) =
    AsyncStream.makeStream(bufferingPolicy: .bufferingNewest(MultipeerLimits.unsentDatagrams))

  init(_ peerID: MCPeerID) { local = Result(catching: peerID.loadLocalPeer) }

  func start(for owner: MCSession) {
    self.owner.value = owner
    let options = SessionOptions(
      maximumPeers: kMCSessionMaximumNumberOfPeers, allowsUnreliableMessages: true, admits: admits)
    let running = Task {
      do { try await withSession(local.get(), options: options, serve) } catch {
        opened.by.finish(throwing: error)
      }
    }
    state.withLock { $0.running = running }
  }

  /// The session, once it is ready for a peer to join.
  var session: Session {
    get async throws {
      await state.withLock { $0.departure }?.value
      return try await opened.task.value
    }
  }

  var members: [Member] { state.withLock { $0.members } }

  /// Waits until `members` has all who have joined, which it learns a little after the session does.
  func catchUp() async throws {
    let session = try await session
    while !Set(session.connectedPeers).isSubset(of: members.map(\.peer)) {
      try await Task.sleep(for: MultipeerLimits.catchUpPause)
    }
  }

  func member(_ peerID: MCPeerID) throws -> Member {
    guard let member = members.first(where: { $0.peerID == peerID }) else {
      throw MCError(.notConnected, "\(peerID.displayName) is not connected to this session")
    }
    return member
  }

  func send(datagram: [UInt8], to peers: [Peer]) { datagrams.continuation.yield((datagram, peers)) }

  func flushAtDisconnect(_ stream: SendQueue, to peerID: MCPeerID) {
    state.withLock { state in
      guard let index = state.members.firstIndex(where: { $0.peerID == peerID }) else { return }
      state.members[index].streams = state.members[index].streams.filter { !$0.hasEnded } + [stream]
    }
  }

  // MARK: Joining and leaving

  @discardableResult
  func invite(
    _ peerID: MCPeerID, at destination: Destination?, context: Data?, timeout: TimeInterval,
    onContact: @escaping @Sendable (Contact) -> Void = { _ in }
  ) -> Task<Void, any Error> {
    let seconds = timeout > 0 ? timeout : MultipeerLimits.invitationWait
    let limit: Duration? = seconds < MultipeerLimits.longestInvitationWait ? .seconds(seconds) : nil
    let key = UUID()
    return state.withLock { state in
      let task = Task {
        defer { self.state.withLock { $0.invitations[key] = nil } }
        var wasReached = false
        do {
          guard let destination else { throw MCError(.invalidParameter) }
          try await session.invite(destination, context: context ?? Data(), timeout: limit) {
            try Task.checkCancellation()
            wasReached = true
            onContact($0)
          }
        } catch {
          // The session itself reports only on a peer that it has reached and has room for.
          if !wasReached || (error as? NearbyError)?.code == .sessionFull { reportFailure(toReach: peerID) }
          throw error
        }
      }
      state.invitations[key] = (peerID.id, task)
      return task
    }
  }

  func accept(_ invitation: Invitation) async {
    do { try await invitation.accept(into: session) } catch {
      invitation.decline()
      // An invitation that had ended never reached the session.
      if await invitation.ended() != nil { reportFailure(toReach: MCPeerID(invitation.peer)) }
    }
  }

  func reportFailure(toReach peerID: MCPeerID) {
    queue.async { [self] in
      guard !state.withLock({ $0.linked.contains { $0.id == peerID.id } }) else { return }
      callDelegate { $0.session($1, peer: peerID, didChange: .notConnected) }
    }
  }

  func cancel(_ peerID: MCPeerID) {
    let peers = state.withLock { $0.linked.filter { $0.id == peerID.id } }
    depart(from: peerID.id) { session in for peer in peers { session.drop(peer) } }
  }

  func disconnect(forGood: Bool) {
    let running = forGood ? state.withLock { $0.running } : nil
    depart(from: nil) { session in
      session.leave()
      running?.cancel()
    }
  }

  /// Gives up on one peer or on all, and calls `close` once what was queued for them has gone.
  private func depart(from id: DeviceID?, close: @escaping @Sendable (Session) -> Void) {
    let invitations = state.withLock { state in
      let leaving = state.members.filter { id == nil || $0.peer.id == id }
      state.members.removeAll { id == nil || $0.peer.id == id }
      state.departure = Task { [previous = state.departure] in
        await previous?.value
        await SendQueue.flush(leaving.flatMap { [$0.messages] + $0.streams })
        if let session = try? await opened.task.value { close(session) }
      }
      return state.invitations.values.filter { id == nil || $0.id == id }
    }
    for invitation in invitations { invitation.task.cancel() }
  }

  // MARK: The delegate

  /// For use on `queue`.
  func callDelegate(_ call: (any MCSessionDelegate, MCSession) -> Void) {
    if let session = owner.value, let delegate = session.delegate { call(delegate, session) }
  }

  /// Returns when the call has, which is what holds senders back.
  func tellDelegate(_ call: @escaping @Sendable (any MCSessionDelegate, MCSession) -> Void) async {
    await onQueue { self.callDelegate(call) }
  }

  func onQueue(_ work: @escaping @Sendable () -> Void) async {
    await withCheckedContinuation { done in
      queue.async {
        work()
        done.resume()
      }
    }
  }

  @Sendable private func admits(_ peer: Peer) async -> Bool {
    let (answers, answer) = AsyncStream<Bool>.makeStream()
    queue.async { [self] in
      guard let session = owner.value, peer.id != session.myPeerID.id else { return answer.finish() }
      guard let delegate = session.delegate else { return { _ = answer.yield(true) }() }
      delegate.session(session, didReceiveCertificate: [peer.id.description], fromPeer: MCPeerID(peer)) {
        @Sendable in answer.yield($0)
      }
    }
    DispatchQueue.global().asyncAfter(deadline: .now() + MultipeerLimits.certificateWait) { answer.finish() }
    return await answers.first { _ in true } ?? false
  }

  private func serve(_ session: Session) async {
    opened.by.yield(session)
    await withDiscardingTaskGroup { group in
      group.addTask { [datagrams = datagrams.stream] in
        for await (bytes, peers) in datagrams {
          for peer in peers { try? await session.send(bytes, to: [peer], delivery: .unreliable) }
        }
      }
      for await step in session.activity {
        if case .message(let message) = step {
          await tellDelegate { $0.session($1, didReceive: message.data, fromPeer: MCPeerID(message.peer)) }
        }
        guard case .event(let event) = step else { continue }
        await onQueue { self.apply(event, of: session) }
        guard event.state == .connected else { continue }
        group.addTask { await self.receiveStreams(from: event.peer, on: session) }
        group.addTask { await self.receiveResources(from: event.peer, on: session) }
      }
    }
  }

  private func apply(_ event: SessionEvent, of session: Session) {
    let (peer, peerID) = (event.peer, MCPeerID(event.peer))
    state.withLock {
      if event.state == .notConnected { $0.linked.remove(peer) } else { $0.linked.insert(peer) }
    }
    // A program that crashed can be back under its ID before its old link is found dead.
    if let old = try? member(peerID).peer, old != peer {
      guard event.state == .connected else { return }
      session.drop(old)
      apply(SessionEvent(peer: old, state: .notConnected), of: session)
    }
    state.withLock { state in
      state.members.removeAll { $0.peer == peer }
      guard event.state == .connected else { return }
      let messages = SendQueue(capacity: MultipeerLimits.unsentMessageBytes) {
        try await session.send($0, to: [peer])
      }
      state.members.append(Member(peer: peer, peerID: peerID, session: session, messages: messages))
    }
    let change: MCSessionState =
      switch event.state {
      case .connecting: .connecting
      case .connected: .connected
      case .notConnected: .notConnected
      }
    callDelegate { $0.session($1, peer: peerID, didChange: change) }
  }

  private func receiveStreams(from peer: Peer, on session: Session) async {
    for await stream in session.incomingStreams(from: peer) {
      await tellDelegate {
        $0.session($1, didReceive: PeerInputStream(stream), withName: stream.name, fromPeer: MCPeerID(peer))
      }
    }
  }
}
