import NearbySystem

extension Session {
  /// Invites an advertiser into this session, and returns once it is connected.
  ///
  /// Cancelling the task withdraws the invitation. Inviting a member, or a peer that invites this one at the
  /// same moment, succeeds and leaves one link.
  ///
  /// - Parameters:
  ///   - destination: Whom to invite.
  ///   - context: Up to 512 KiB for the other program to decide by.
  ///   - timeout: How long to wait for an answer, or nil for no limit. It does not run while a slow link
  ///     carries the context. Reaching the peer may take as long again, but from 2 to 10 seconds.
  ///   - onContact: Learns who answered, and throws to stop before the context is sent. It must return within
  ///     a few seconds. The other side sees the comparison code only afterwards, so do not ask a person here.
  /// - Returns: The new member.
  /// - Throws: ``NearbyError``. With the code `unreachable` or `identityMismatch`, the peer was never reached.
  ///   After that come `declined`, also when the peer has too many invitations, `timedOut`, `linkLost`, and
  ///   `sessionFull`, `identityRefused` or `suspended` from either session.
  @discardableResult
  public func invite(
    _ destination: Destination, context: [UInt8] = [], timeout: Duration? = .seconds(30),
    onContact: (Contact) async throws -> Void = { _ in }
  ) async throws -> Peer {
    try check(context: context, timeout: timeout)
    let nonce = CodeExchange.makeNonce()
    let hello = Hello(from: localPeer, for: .invitation, codeShare: try CodeExchange.commitment(to: nonce))
    let limit = min(max(timeout ?? Limits.greeting, Limits.shortestDial), Limits.greeting)
    let greeted = try await Dialer(local: driver.local, destination: destination, media: driver.options.media)
      .dial(
        saying: hello, within: limit)
    let (link, peer) = (greeted.link, greeted.peer)
    do {
      let code = try code(of: greeted, nonce: nonce)
      try await onContact(Contact(peer: peer, code: code, address: link.address))
      try Task.checkCancellation()
    } catch {
      link.dismiss(saying: Goodbye(.withdrawn))
      throw error
    }
    try await driver.request(
      Invite(nonce: nonce, timeout: timeout, context: context), on: link, to: peer, origin: .invitation)
    return peer
  }

  /// Invites a peer that a browser found, as the form that takes a ``Destination`` does.
  @discardableResult
  public func invite(
    _ found: DiscoveredPeer, context: [UInt8] = [], timeout: Duration? = .seconds(30),
    onContact: (Contact) async throws -> Void = { _ in }
  ) async throws -> Peer {
    try await invite(Destination(found), context: context, timeout: timeout, onContact: onContact)
  }

  private func check(context: [UInt8], timeout: Duration?) throws {
    guard context.count <= Limits.contextSize else {
      throw NearbyError(
        .invalidArgument,
        "an invitation's context holds at most \(Limits.contextSize) bytes, not \(context.count)")
    }
    if let timeout, timeout <= .zero {
      throw NearbyError(.invalidArgument, "an invitation's timeout must be longer than zero, or nil for none")
    }
    switch driver.read(\.mesh.phase) {
    case .running: break
    case .suspended: throw NearbyError(.suspended, "the session is suspended; resume it before inviting")
    case .ended: throw NearbyError(.cancelled, "the session has ended")
    }
  }

  private func code(of greeted: Dialer.Greeted, nonce: [UInt8]) throws -> ComparisonCode {
    do {
      return try CodeExchange.code(
        on: greeted.link, dialerNonce: nonce, listenerNonce: greeted.hello.codeShare)
    } catch let fault as MalformedData {
      throw Goodbye(.violation, Reason(message: fault.description)).error(saidTo: greeted.peer.name)
    }
  }
}
