import Nearby
import NearbySystem

extension Call {
  /// One link of our own protocol: puts `request` to whoever `dial` leads to, and runs `body` once both sides agree.
  func make<Value>(_ request: Request, by dial: Dial, then body: (Session, Peer) async throws -> Value)
    async throws -> Value
  {
    let options = transfer.sessionOptions(within: context.options.discovery)
    return try await withSession(context.device.local, options: options) { session in
      let peer = try await invite(by: dial, into: session, asking: request)
      return try await accepted { try await body(session, peer) }
    }
  }

  /// The other side sees the code only with the invitation, so the two users answer side by side.
  private func invite(by dial: Dial, into session: Session, asking request: Request) async throws -> Peer {
    let isReached = Promise<Void>()
    // Taken before the peer joins, or its leaving could be missed.
    let events = session.events
    return try await withThrowingTaskGroup(of: Peer?.self) { [self] group in
      defer { group.cancelAll() }
      group.addTask {
        try await session.invite(
          Destination(addresses: dial.addresses, id: dial.id), context: request.encoded,
          timeout: self.terms.answerTime
        ) { contact in
          try self.reached(RemoteDevice(contact.peer, at: [contact.address]), code: contact.code, by: dial)
          isReached.succeed(())
        }
      }
      group.addTask {
        try await isReached.value
        try await self.confirm()
        return nil
      }
      guard case let peer?? = try await group.next() else {
        guard case let peer?? = try await group.next() else { throw CancellationError() }
        return peer
      }
      // Only this side has yet to agree. Its question is taken down if the peer leaves meanwhile.
      group.addTask {
        _ = await events.first { $0.state == .notConnected }
        try Task.checkCancellation()
        throw NearbyError(.notConnected, "\(peer) left before the code was confirmed here")
      }
      _ = try await group.next()
      return peer
    }
  }
}
