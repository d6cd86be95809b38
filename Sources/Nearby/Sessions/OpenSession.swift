import NearbySystem

/// Runs `body` with a session that joins everyone nearby who does the same, with no prompts.
///
/// It advertises, browses, invites and accepts by itself. Anyone on the network can join, unless
/// ``SessionOptions/admits`` says no: a room keeps groups apart, but it is not a secret.
///
/// - Parameters:
///   - local: The peer that this program is.
///   - serviceType: The kind of program that it is.
///   - room: Only peers of the same room are joined. It is advertised as the discovery info `room`.
///   - options: The session's options.
///   - discovery: The back end and interfaces to use.
///   - isolation: The actor on which `body` runs.
///   - body: Uses the session. The browser lists who is nearby, in any room.
/// - Returns: What `body` returns.
/// - Throws: ``NearbyError`` with the code `invalidArgument` or `systemFailure`, and whatever `body` throws.
public func withOpenSession<Result>(
  _ local: LocalPeer, serviceType: ServiceType, room: String = "", options: SessionOptions = SessionOptions(),
  discovery: DiscoveryOptions = DiscoveryOptions(), isolation: isolated (any Actor)? = #isolation,
  _ body: (Session, Browser) async throws -> Result
) async throws -> Result {
  var options = options
  options.follow(discovery)
  return try await withSession(local, options: options) { session in
    try await withAdvertiser(
      local, serviceType: serviceType, info: [OpenSessionPolicy.roomKey: room],
      options: AdvertiserOptions(discovery: discovery)
    ) { advertiser in
      try await withBrowser(for: serviceType, excluding: local.peer, options: discovery) { browser in
        let door = OpenSessionPolicy(session: session, room: room)
        return try await running {
          door.scope.run { await door.accept(from: advertiser) }
          door.scope.run { await door.invite(from: browser) }
          return try await body(session, browser)
        } thenAlways: {
          await door.scope.close()
        }
      }
    }
  }
}

/// The policy of an open session: accept everyone of the room, and invite those who are not members yet.
private struct OpenSessionPolicy: Sendable {
  static let roomKey: String = "room"

  let session: Session
  let room: String
  let scope: TaskScope = TaskScope()
  /// The peers that a task is looking after.
  let courted: Locked<Set<Peer>> = Locked([])

  func accept(from advertiser: Advertiser) async {
    for await invitation in advertiser.invitations {
      if String(decoding: invitation.context, as: UTF8.self) != room {
        invitation.decline(reason: "it is in another room")
      } else if session.driver.read({ $0.mesh.members[invitation.peer]?.policy == .barred }) {
        invitation.decline(reason: "it has dropped this peer")
      } else {
        scope.run { try? await invitation.accept(into: session) }
      }
    }
  }

  func invite(from browser: Browser) async {
    for await event in browser.events {
      switch event {
      case .found(let found), .changed(let found):
        guard found.info[Self.roomKey] == room, courted.withLock({ $0.insert(found.peer).inserted }) else {
          continue
        }
        scope.run { await court(found.peer, in: browser) }
      case .lost: break
      }
    }
  }

  /// Keeps inviting `peer` whenever it is listed and is not a member.
  private func court(_ peer: Peer, in browser: Browser) async {
    // As in the mesh, the higher peer lets the lower go first.
    var pause = session.localPeer < peer ? Duration.zero : Limits.dialCourtesy
    while (try? await Task.sleep(for: pause)) != nil, let found = listing(of: peer, in: browser) {
      pause = min(max(pause * 2, Limits.redialPause.lowerBound), Limits.redialPause.upperBound)
      if session.driver.read({ $0.mesh.wouldInvite(peer) }) {
        _ = try? await session.invite(found, context: Array(room.utf8), timeout: Limits.greeting)
      }
    }
  }

  /// Ends the courting in the same step as finding the peer gone, so that its return starts another.
  private func listing(of peer: Peer, in browser: Browser) -> DiscoveredPeer? {
    courted.withLock { courted in
      let found = browser.peers.first { $0.peer == peer && $0.info[Self.roomKey] == room }
      if found == nil { courted.remove(peer) }
      return found
    }
  }
}

extension Mesh {
  fileprivate func wouldInvite(_ peer: Peer) -> Bool {
    guard refusal(of: peer, origin: .invitation) == nil else { return false }
    return members[peer].map { !$0.hasLinks && $0.policy == .wanted } ?? true
  }
}
