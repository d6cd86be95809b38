package import Nearby
import NearbySystem
import NearbyTransfer

/// One request to one peer, over as many links as it takes: the loop that dials, confirms, remembers and redials.
///
/// On each link, whoever speaks the protocol calls ``reached(_:code:by:)``, ``confirm()`` and ``accepted(then:)``.
package final class Call: Sendable {
  /// What differs from one kind of request to another.
  struct Terms: Sendable {
    var searchTime: Duration
    /// Nil for no limit.
    var answerTime: Duration?
    /// Nil for a request that ends with its first link.
    var redialling: Redialling?
    var verifiesCode: Bool
    var confirm: @Sendable (Transfer) async throws -> Bool
    var remembersPeer: Bool = true
    /// Looks at the first peer to answer, before that is told anything, and throws to end the call.
    var vet: @Sendable (RemoteDevice) throws -> Void = { _ in }

    init(_ options: Sender.Options) {
      (searchTime, answerTime) = (options.searchTime, options.answerTime)
      (verifiesCode, confirm) = (options.verifiesCode, options.confirm)
      redialling = Redialling(for: options.transfer.retryTime)
    }
  }

  /// What has been settled with the peer. A later call that starts from it goes to that very device, unasked.
  struct Standing: Sendable {
    /// The device to look for from now on, in place of whatever the user wrote.
    var chosen: RemoteDevice?
    /// The address or host by which it was first reached, if that is what the user wrote.
    var written: PeerSelector?
    var isConfirmed: Bool = false
    var wasAccepted: Bool = false
  }

  /// The link was given up before the request was made, since the user has to be asked first.
  private struct Doubt: Error {}

  package let transfer: Transfer

  let terms: Terms

  private let recipient: Recipient
  private let caller: Caller
  /// With the program that last heard this request.
  private let state: Locked<(standing: Standing, answered: RemoteDevice?)>

  var context: SendingContext { caller.context }
  var standing: Standing { state.withLock { $0.standing } }

  init(
    for transfer: Transfer, to recipient: Recipient, by caller: Caller, terms: Terms, from standing: Standing
  ) {
    (self.transfer, self.recipient, self.caller, self.terms) = (transfer, recipient, caller, terms)
    state = Locked((standing, nil))
  }

  // MARK: The loop

  /// Runs `link` on each dial until it returns, or fails for good. The caller reports the transfer's end.
  func run<Value: Sendable>(_ link: @escaping RecipientSearch<Value>.Attempt) async throws -> Value {
    try await transfer.untilStopped { [self] in
      var (wait, redialling, avoided) = (terms.searchTime, terms.redialling, [RemoteDevice]())
      while true {
        do {
          return try await reach(by: RecipientSearch(by: caller, for: wait, attempt: link), avoiding: avoided)
        } catch is Doubt {
          try await settleDoubt()
        } catch let error as NearbyError {
          guard let answered = state.withLock({ $0.answered }), let chosen = standing.chosen,
            let plan = try plan(&redialling, after: error, with: chosen)
          else { throw error }
          if error.peerReason == .otherFolder {
            transfer.report(.notice("another receiver answers as \(answered), but saves in another folder"))
          }
          if plan.isLinkLost { transfer.report(.waiting(.redial)) }
          if plan.avoidsPeer { avoided.append(answered) }
          let pause =
            plan.pause.lowerBound + (plan.pause.upperBound - plan.pause.lowerBound) * .random(in: 0...1.0)
          if pause > .zero { try await Task.sleep(for: pause) }
          wait = plan.timeLeft - pause
        }
      }
    }
  }

  /// The first time, looks for the recipient. After that, for the same device wherever it now is.
  private func reach<Value>(by search: RecipientSearch<Value>, avoiding avoided: [RemoteDevice]) async throws
    -> Value
  {
    guard let chosen = standing.chosen else {
      if case .named = recipient.kind { transfer.report(.waiting(.recipient)) }
      return try await search.reach(recipient)
    }
    var choice = RecipientChoice(chosen)
    choice.excluded = avoided
    return try await search.reach(choice)
  }

  private func plan(_ redialling: inout Redialling?, after error: NearbyError, with peer: RemoteDevice) throws
    -> Redialling.Plan?
  {
    guard redialling != nil else { return nil }
    transfer.update { $0.peer = peer }
    if error.code == .timedOut { throw NearbyError(.timedOut, error.message, cause: FailureCause.unanswered) }
    guard try caller.directory.finder(for: peer.protocolName).abilities.contains(.resuming) else {
      return nil
    }
    context.events.send(.trace(error.message))
    return try redialling?.plan(after: error, with: peer, at: .now, furthest: transfer.furthest)
  }

  /// No link is held meanwhile: a peer waits only seconds for a request, and sees no code without one.
  private func settleDoubt() async throws {
    let peer = transfer.peer
    transfer.report(.waiting(.confirmation))
    guard try await terms.confirm(transfer) else { throw NearbyError.keyChanged(to: peer) }
    state.withLock { $0.standing.chosen = peer }
  }

  // MARK: On each link

  /// Notes who has answered. Call it before telling that device anything, and stop if it throws.
  package func reached(_ device: RemoteDevice, code: ComparisonCode? = nil, by dial: Dial) throws {
    try dial.admit(device)
    let peer = context.recognising(device, answering: dial)
    let (isChosen, earlier) = state.withLock { state in
      state.standing.written = state.standing.written ?? dial.written
      return (state.standing.chosen != nil, state.answered)
    }
    // A list has warned of a picked device, and a pairing tells nothing. Both are confirmed by their code instead.
    let isInDoubt = !isChosen && peer.hasAnotherKey && !recipient.isPicked && !transfer.isPairing
    transfer.update { ($0.peer, $0.code) = (peer, isInDoubt ? nil : code) }
    if isInDoubt { throw Doubt() }
    if earlier == nil { try terms.vet(peer) }
    state.withLock { ($0.answered, $0.standing.chosen) = (peer, $0.standing.chosen ?? peer) }
    // A restarted receiver decides afresh, under a new code. A fetch's offer comes from the other end.
    if earlier?.isSame(as: peer) != true, !transfer.isFetch { transfer.report(.offered) }
    context.events.send(.trace("Reached \(peer) at \(peer.addresses.first?.description ?? "no address")"))
  }

  /// Has the user compare the code, where the terms or a changed key call for that.
  @Sendable package func confirm() async throws {
    let (peer, standing) = (transfer.peer, standing)
    guard !standing.isConfirmed, terms.verifiesCode || (recipient.isPicked && peer.hasAnotherKey) else {
      // A sharer asks about one run of a fetcher only once.
      let isLetIn = transfer.isFetch && standing.wasAccepted && standing.chosen?.isSame(as: peer) == true
      return isLetIn ? () : transfer.report(.waiting(.answer))
    }
    transfer.report(.waiting(.confirmation))
    guard try await terms.confirm(transfer) else {
      let deed = transfer.isFetch ? "fetched from" : "sent to"
      throw NearbyError(.identityMismatch, "nothing was \(deed) \(peer), as it was not confirmed")
    }
    state.withLock { $0.standing.isConfirmed = true }
  }

  /// Notes the peer's yes, and remembers the peer while `body` runs.
  package func accepted<Value>(then body: () async throws -> Value) async throws -> Value {
    let peer = transfer.peer
    state.withLock {
      ($0.standing.chosen, $0.standing.isConfirmed, $0.standing.wasAccepted) = (peer, true, true)
    }
    transfer.report(.accepted(.answer))
    guard terms.remembersPeer else { return try await body() }
    async let remembering: Void = context.remember(peer, writtenAs: standing.written)
    let outcome = await Result(awaiting: body)
    await remembering
    return try outcome.get()
  }
}
