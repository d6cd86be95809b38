import Nearby
import NearbySystem
import NearbyTransfer

/// One request to one sharer, over as many links as it takes.
final class FetchJob: Sendable {
  /// Takes the sharer's answer over one link.
  typealias Taker<Value> = @Sendable (ShareStream, Session, Peer) async throws -> Value

  let transfer: Transfer

  private let request: ShareRequest
  private let sharer: Recipient
  private let fetcher: Fetcher
  private let mayAsk: Bool
  /// The sharer that has answered, and the one to look for after a lost link.
  private let answered: Locked<RemoteDevice?>

  private var context: SendingContext { fetcher.sender.context }

  init(
    _ request: ShareRequest, _ details: Transfer.Details, at sharer: Recipient, by fetcher: Fetcher,
    mayAsk: Bool
  ) {
    var details = details
    details.isFetch = true
    transfer = Transfer(.incoming, details, events: fetcher.sender.context.events)
    (self.request, self.sharer, self.fetcher, self.mayAsk) = (request, sharer, fetcher, mayAsk)
    answered = Locked(fetcher.host(for: sharer))
  }

  /// Reports a failure as well as throwing it. The caller reports a success.
  func run<Value: Sendable>(_ take: @escaping Taker<Value>) async throws -> Value {
    do {
      return try await transfer.untilStopped { try await self.runOverLinks(take) }
    } catch {
      let failure = (error as? NearbyError)?.aboutSharer ?? error
      transfer.end(with: .failure(failure))
      throw failure
    }
  }

  private func runOverLinks<Value: Sendable>(_ take: @escaping Taker<Value>) async throws -> Value {
    try await context.refresh()
    var wait = context.options.searchTime
    var clock = RedialClock(retryTime: context.options.transfer.retryTime)
    transfer.report(.waiting(.recipient))
    while true {
      let search = RecipientSearch(in: context, directory: fetcher.sender.directory, for: wait) { dial in
        try await self.ask(by: dial, take)
      }
      do {
        return try await search.reach(answered.withLock { $0 }.map { Recipient($0) } ?? sharer)
      } catch let error as NearbyError {
        guard let host = answered.withLock({ $0 }) else { throw error }
        if clock.hasBegun, [.peerNotFound, .unreachable].contains(error.code) {
          throw NearbyError.linkLost(to: host)
        }
        let isBusy = error.peerReason == .noRoom
        guard isBusy || [.linkLost, .notConnected].contains(error.code) else { throw error }
        guard let left = clock.linkLost(at: .now, furthest: transfer.furthest) else {
          throw isBusy ? error : NearbyError.linkLost(to: host)
        }
        context.events.send(.trace(error.message))
        if isBusy {
          try await Task.sleep(for: min(left, ServiceLimits.redialPauses.upperBound) * .random(in: 0.25...1))
        } else {
          transfer.report(.waiting(.redial))
        }
        wait = left
      }
    }
  }

  private func ask<Value>(by dial: Dial, _ take: Taker<Value>) async throws -> Value {
    try await withSession(
      context.device.local, options: transfer.sessionOptions(within: context.options.discovery)
    ) { session in
      let peer = try await session.invite(
        by: dial, context: mayAsk ? ShareProtocol.invitationContext : ShareProtocol.unaskedInvitationContext,
        timeout: context.options.answerTime, onContact: { try self.reached($0, by: dial) },
        meanwhile: confirmSharer)
      let host = transfer.peer
      let isNew = fetcher.hosts.withLock { $0.updateValue(host, forKey: sharer) } == nil
      transfer.report(.accepted(.answer))
      async let remembering: Void = isNew && mayAsk ? remember(host) : ()
      let outcome = await Result(awaiting: {
        try await take(ShareStream(asking: request, of: peer, in: session), session, peer)
      })
      await remembering
      return try outcome.get()
    }
  }

  private func reached(_ contact: Contact, by dial: Dial) throws {
    let host = context.recognising(RemoteDevice(contact.peer, at: [contact.address]))
    try dial.admit(host)
    answered.withLock { $0 = host }
    transfer.update { ($0.peer, $0.code) = (host, contact.code) }
  }

  /// Has the user confirm the sharer, where the options or a changed key call for that.
  @Sendable private func confirmSharer() async throws {
    let (host, earlier) = (transfer.peer, fetcher.host(for: sharer))
    // A restarted sharer decides afresh, under a new code.
    guard earlier?.isSame(as: host) != true else { return }
    guard earlier == nil, sharer.isSuspect(host) || context.options.verifiesCode else {
      return transfer.report(.waiting(.answer))
    }
    transfer.report(.waiting(.confirmation))
    guard try await context.options.confirm(transfer) else {
      throw NearbyError(.identityMismatch, "nothing was fetched from \(host), as it was not confirmed")
    }
  }

  /// Holds the name to this key from now on. What is stored is where a receiver of that device would listen.
  private func remember(_ host: RemoteDevice) async {
    let isStored = context.known.entries.contains {
      $0.id == host.id && $0.isNamed(host.name) && $0.address != nil
    }
    guard sharer.vouches(for: host), !isStored else { return }
    var receiver = host
    receiver.addresses = host.addresses.map {
      $0.socketAddress == nil ? $0 : PeerAddress(host: $0.host, port: OwnProtocol.defaultPort) ?? $0
    }
    await context.remember(receiver)
  }
}

/// Marks a failure as a fetcher's, whose next step is another than a sender's.
package struct FetchFailure: Error {
  package let cause: FailureCause
}

extension NearbyError {
  fileprivate var aboutSharer: NearbyError {
    guard let cause = code == .timedOut ? .offerUnanswered : cause as? FailureCause else { return self }
    var message = message
    if case .nobodyFound(let wanted, _, _) = cause { message = "found no share named '\(wanted)'" }
    return NearbyError(code, message, cause: FetchFailure(cause: cause))
  }
}
