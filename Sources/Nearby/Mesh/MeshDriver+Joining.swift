import NearbySystem

/// The steps by which a greeted link becomes a member's, on the end that dialled and on the end that listened.
extension MeshDriver {
  /// Sends `invite` and waits for the peer to be connected. Any failure closes the link.
  func request(_ invite: Invite, on link: Link, to peer: Peer, origin: Mesh.Origin) async throws {
    let outcome = try await propose(link, to: peer, origin: origin)
    var invite = invite
    invite.endpoints = ownEndpoints(on: link)
    link.send(.invite(invite))
    try await wait(for: outcome, on: link, upTo: invite.timeout)
  }

  /// Accepts the invite that came on `link`, and waits for the peer to be connected. Any failure closes the link.
  func welcome(_ link: Link, from peer: Peer, endpoints: SessionEndpoints, origin: Mesh.Origin) async throws {
    let outcome = try await propose(link, to: peer, origin: origin)
    link.allow(Limits.greeting)
    // The mesh hears first, since the peer's confirmation may be back before `send` returns.
    let chooses = update { state in
      let chooses = state.mesh.chooses(for: peer)
      if !chooses { state.mesh.accepted(link.id, endpoints: endpoints.ofPeer(on: link)) }
      return chooses
    }
    link.send(.accept(ownEndpoints(on: link)))
    if chooses { update { $0.mesh.accepted(link.id, endpoints: endpoints.ofPeer(on: link)) } }
    try await wait(for: outcome, on: link, upTo: nil)
  }

  /// The `HelloHandler` of the session's own listener.
  @Sendable func greet(_ link: Link, from peer: Peer, saying hello: Hello) async throws {
    guard hello.purpose == .join else { throw Goodbye(.unsupported) }
    if let refusal = read({ $0.mesh.refusal(of: peer, origin: .introduction) }) { throw refusal }
    link.sayHello(Hello(from: local.peer, for: .join))
    let invite = try await link.receiveInvite()
    try? await welcome(link, from: peer, endpoints: invite.endpoints, origin: .introduction)
  }

  func dial(_ peer: Peer, after pause: Duration, ticket: Int) async {
    if pause > .zero { try? await Task.sleep(for: pause) }
    guard !Task.isCancelled, let profile = update({ $0.mesh.beginDial(peer, ticket: ticket) }) else { return }
    var failure: NearbyError.Code?
    do {
      let greeted = try await Dialer(local: local, destination: profile.destination, media: options.media)
        .dial(saying: Hello(from: local.peer, for: .join), within: Limits.greeting)
      if greeted.peer == peer {
        try await request(
          Invite(timeout: Limits.greeting), on: greeted.link, to: greeted.peer, origin: .introduction)
      } else {
        // Another program with the member's identity has taken its port.
        greeted.link.abort()
        failure = .unreachable
      }
    } catch {
      failure = (error as? NearbyError)?.code ?? .unreachable
    }
    update { $0.mesh.dialEnded(peer, ticket: ticket, failure: failure) }
  }

  /// Gives the link to the mesh, and asks the program whether it admits the peer.
  private func propose(_ link: Link, to peer: Peer, origin: Mesh.Origin) async throws -> JoinOutcome {
    let outcome = JoinOutcome()
    do {
      try update { state in
        try state.mesh.propose(link.id, to: peer, origin: origin)
        state.links[link.id] = (link, outcome)
      }
      try link.deliver { self.handle($0, on: link, from: peer) }
    } catch let refusal as Goodbye {
      link.dismiss(saying: refusal)
      throw refusal.error(saidTo: peer.name)
    } catch let ending as NearbyError {
      update { $0.mesh.ended(link.id, because: ending) }
      throw ending
    }
    guard await options.admits(peer) else {
      let refusal = Goodbye(.refused)
      update { $0.mesh.abandon(link.id, saying: refusal) }
      throw refusal.error(saidTo: peer.name)
    }
    return outcome
  }

  /// A link that is confirmed just as time runs out, or the task is cancelled, is kept.
  private func wait(for outcome: JoinOutcome, on link: Link, upTo limit: Duration?) async throws {
    if outcome.result == nil {
      _ = try? await link.withTimeoutAfterDelivery(limit, stallingAtMost: limit) { try await outcome.value }
    }
    if outcome.result == nil {
      update { $0.mesh.abandon(link.id, saying: Goodbye(Task.isCancelled ? .withdrawn : .timedOut)) }
      await withoutCancellation { _ = try? await outcome.value }
    }
    guard let failure = try await outcome.value else { return }
    try Task.checkCancellation()
    throw failure
  }

  private func ownEndpoints(on link: Link) -> SessionEndpoints {
    SessionEndpoints(
      membership: read(\.mesh.membership), port: listener?.ports[0] ?? 0, datagramPort: datagrams?.port ?? 0,
      hosts: listener == nil || link.isLoopback ? [] : LocalNetwork.hosts)
  }
}
