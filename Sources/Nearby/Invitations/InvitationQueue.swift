import NearbySystem

/// Takes an advertiser's dialers through the code exchange and holds their invitations.
final class InvitationQueue: Sendable {
  private struct State {
    var waiting: FairEvictionQueue<(serial: Int, invitation: Invitation)> = FairEvictionQueue(
      capacity: Limits.invitations)
    var lastSerial: Int = 0
    var lastTaken: Int = 0
    var isClosed: Bool = false
  }

  let abandonedExchanges: Broadcast<AbandonedExchange> = Broadcast()
  private let local: Peer
  private let discretion: Discretion
  private let state: Monitor<State> = Monitor(State())
  private let throttle: Locked<GuessThrottle> = Locked(GuessThrottle(now: .now))

  init(for local: Peer, with discretion: Discretion) { (self.local, self.discretion) = (local, discretion) }

  /// The listener's `HelloHandler`.
  @Sendable func greet(_ link: Link, from peer: Peer, saying hello: Hello) async throws {
    guard hello.purpose == .invitation else { throw Goodbye(.unsupported) }
    try await takeToken(for: link)
    let nonce = CodeExchange.makeNonce()
    let shown = await discretion.showing(local, to: peer, at: link.address)
    link.sayHello(Hello(from: shown, for: .invitation, codeShare: nonce))
    do {
      let invite = try await link.receiveInvite()
      guard try CodeExchange.commitment(to: invite.nonce) == hello.codeShare else {
        throw MalformedData("its nonce is not the one to which it committed")
      }
      let code = try CodeExchange.code(on: link, dialerNonce: invite.nonce, listenerNonce: nonce)
      try present(invite, from: peer, code: code, on: link)
    } catch {
      if !Task.isCancelled { reportAbandoned(by: peer, on: link) }
      throw error
    }
  }

  /// Nil once the advertiser has stopped or the task is cancelled.
  func nextInvitation() async -> Invitation? {
    try? await state.wait { (state: inout State) -> Invitation?? in
      guard !state.isClosed else { return .some(nil) }
      guard let next = state.waiting.elements.first(where: { $0.serial > state.lastTaken }) else {
        return nil
      }
      state.lastTaken = next.serial
      return next.invitation
    }
  }

  /// Declines what is unanswered. No greeting may still be running.
  func close() {
    let unanswered = state.update { state in
      state.isClosed = true
      return state.waiting.elements
    }
    let goodbye = Goodbye(.declined, Reason(message: "it has stopped taking invitations"))
    for element in unanswered { element.invitation.turnAway(saying: goodbye) }
    abandonedExchanges.finish()
  }

  private func takeToken(for link: Link) async throws {
    while !throttle.withLock({ $0.takeToken(for: link.address.hostKey, now: .now) }) {
      if let ending = try await withTimeout(Limits.guessRetry, { try await link.ending }) { throw ending }
    }
  }

  private func present(_ invite: Invite, from peer: Peer, code: ComparisonCode, on link: Link) throws {
    let presented = ContinuousClock.now
    let invitation = Invitation(invite, from: peer, to: local, code: code, on: link) { error in
      self.state.update { _ = $0.waiting.remove(link.id) }
      guard let error, error.code != .limitExceeded, error.code != .declined,
        presented.duration(to: .now) < Limits.glance
      else { return }
      self.throttle.withLock { $0.charge(link.address.hostKey, now: .now) }
      self.reportAbandoned(by: peer, on: link)
    }
    try link.deliver { if case .ended(let error) = $0 { invitation.end(because: error) } }
    throttle.withLock { $0.returnToken(for: link.address.hostKey) }
    // The inviter keeps the time. This deadline is for one that does not.
    link.allow(invite.timeout.map { $0 + Limits.heartbeat })
    let evicted = state.update { state in
      state.lastSerial += 1
      // One that has ended by now has already tried to leave.
      return invitation.isOpen
        ? state.waiting.admit((state.lastSerial, invitation), id: link.id, from: link.address.hostKey) : nil
    }
    evicted?.invitation.turnAway(saying: Goodbye(.busy))
  }

  private func reportAbandoned(by peer: Peer, on link: Link) {
    abandonedExchanges.send(AbandonedExchange(peer: peer, address: link.address))
  }
}
