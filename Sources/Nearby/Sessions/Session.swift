import NearbySystem

/// Runs `body` with a session that has no members yet.
///
/// When `body` ends, even by cancellation, what was written is flushed and the members are told that this
/// peer has left. That takes at most two seconds, unless a slow link is still carrying what was written and the
/// task is not cancelled. No task, socket or link of the session is left after it.
///
/// - Parameters:
///   - local: The peer that this program is.
///   - options: The size limit, who is admitted, and which ports to open.
///   - isolation: The actor on which `body` runs.
///   - body: Uses the session.
/// - Returns: What `body` returns.
/// - Throws: ``NearbyError`` with the code `invalidArgument` or `systemFailure`, and whatever `body` throws.
public func withSession<Result>(
  _ local: LocalPeer, options: SessionOptions = SessionOptions(),
  isolation: isolated (any Actor)? = #isolation,
  _ body: (Session) async throws -> Result
) async throws -> Result {
  guard (2...Limits.sessionSize).contains(options.maximumPeers) else {
    throw NearbyError(
      .invalidArgument, "a session holds 2 to \(Limits.sessionSize) peers, not \(options.maximumPeers)")
  }
  let driver = try MeshDriver(local, options: options)
  return try await running {
    try driver.listener?.start(driver.greet)
    return try await body(Session(driver: driver))
  } thenAlways: {
    await driver.close()
  }
}

/// A group of equal peers, each with an encrypted link to every other.
///
/// A peer joins by an invitation to or from any member, and is then introduced to the rest. Lost links are
/// dialled again, and the session goes on whoever leaves.
public final class Session: Sendable {
  let driver: MeshDriver
  private let contexts: Locked<[(peer: Peer, context: [UInt8])]> = Locked([])

  fileprivate init(driver: MeshDriver) { self.driver = driver }

  /// The peer that this program is.
  public var localPeer: Peer { driver.local.peer }

  /// The other members that are connected now.
  public var connectedPeers: [Peer] { driver.read { $0.mesh.connections.map(\.peer) } }

  /// A new sequence of changes, which starts with the peers that are connected or connecting now.
  ///
  /// It ends with the session. A reader more than 4,096 events behind loses the oldest. Events are not
  /// ordered with ``messages``: for both in one order, read ``activity``.
  public var events: AsyncStream<SessionEvent> { driver.makeEvents() }

  /// Measures one round trip to a member, behind whatever else is on its way there.
  ///
  /// - Throws: ``NearbyError`` with the code `notConnected`, or the reason why the link ended meanwhile.
  public func ping(_ peer: Peer) async throws -> Duration { try await link(to: peer).ping() }

  /// Disconnects one peer, and keeps it out until it is invited or accepted again.
  ///
  /// Its links to other members are theirs to drop.
  public func drop(_ peer: Peer) { driver.update { $0.mesh.drop(peer) } }

  /// Says goodbye to every member, after what was already written. The session is then as good as new.
  public func leave() { driver.update { $0.mesh.leave() } }

  /// Tells the members that this peer is going away for a while, and closes its links.
  ///
  /// Streams end with `linkLost`. Until ``resume()``, nobody can join.
  ///
  /// - Throws: ``NearbyError`` with the code `unsupported` for a session of two without
  ///   ``SessionOptions/reconnectsPair``.
  public func suspend() throws {
    guard driver.options.listens else {
      throw NearbyError(.unsupported, "a session of two can be suspended only with the option reconnectsPair")
    }
    driver.update { $0.mesh.suspend() }
  }

  /// Starts to dial the members again after ``suspend()``, with no new invitation. ``events`` shows them return.
  public func resume() { driver.update { $0.mesh.resume() } }

  /// The latest contexts of the invitations accepted into this session: what the program said yes to.
  package var acceptedContexts: [(peer: Peer, context: [UInt8])] { contexts.withLock { $0 } }

  func noteAcceptance(of invitation: Invitation) {
    guard !invitation.context.isEmpty else { return }
    contexts.withLock {
      $0 = $0.suffix(Limits.acceptedContexts - 1) + [(invitation.peer, invitation.context)]
    }
  }

  package var media: [Medium] { driver.options.media }

  /// The route that the link to a member is on now.
  package func route(to peer: Peer) -> LinkRoute? { try? link(to: peer).update { $0.transport?.route } }

  func link(to peer: Peer) throws -> Link {
    guard
      let link = driver.read({ state in state.mesh.members[peer]?.link.flatMap { state.links[$0]?.link } })
    else {
      throw NearbyError(.notConnected, "\(peer.name) is not connected to this session")
    }
    return link
  }
}
