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

  private struct State {
    var standing: Standing
    var redialling: Redialling?
    /// The program that last heard this request, and those with the right key that will not do any more.
    var answered: RemoteDevice?
    var avoided: [RemoteDevice] = []
  }

  /// The link was given up before the request was made, since the user has to be asked first.
  private struct Doubt: Error {}

  package let transfer: Transfer

  let terms: Terms

  private let recipient: Recipient
  private let directory: DeviceDirectory
  private let state: Locked<State>

  var context: SendingContext { directory.context }
  var standing: Standing { state.withLock { $0.standing } }

  init(
    for transfer: Transfer, to recipient: Recipient, in directory: DeviceDirectory, terms: Terms,
    from standing: Standing
  ) {
    (self.transfer, self.recipient, self.directory, self.terms) = (transfer, recipient, directory, terms)
    state = Locked(State(standing: standing, redialling: terms.redialling))
  }

  // MARK: The loop

  /// Runs `link` on each dial until it returns, or fails for good. The caller reports the transfer's end.
  func run<Value: Sendable>(_ link: @escaping RecipientSearch<Value>.Attempt) async throws -> Value {
    try await transfer.untilStopped { [self] in
      var wait = terms.searchTime
      while true {
        do {
          return try await reach(by: RecipientSearch(in: directory, for: wait, attempt: link))
        } catch is Doubt {
          try await settleDoubt()
        } catch let error as NearbyError {
          wait = try await prepareToRedial(after: error)
        }
      }
    }
  }

  /// The first time, looks for the recipient. After that, for the same device wherever it now is.
  private func reach<Value>(by search: RecipientSearch<Value>) async throws -> Value {
    guard let chosen = standing.chosen else {
      if case .named = recipient.kind { transfer.report(.waiting(.recipient)) }
      return try await search.reach(recipient)
    }
    var choice = RecipientChoice(chosen)
    choice.excluded = state.withLock { $0.avoided }
    return try await search.reach(choice)
  }

  /// Returns how long to look for the peer, or throws the error with which the call ends.
  private func prepareToRedial(after error: NearbyError) async throws -> Duration {
    let before = state.withLock { $0 }
    guard let answered = before.answered, let peer = before.standing.chosen,
      var redialling = before.redialling
    else { throw error }
    transfer.update { $0.peer = peer }
    if error.code == .timedOut { throw NearbyError(.timedOut, error.message, cause: FailureCause.unanswered) }
    guard try directory.finder(for: peer.protocolName).abilities.contains(.resuming) else { throw error }
    let left = try redialling.timeLeft(after: error, with: peer, at: .now, furthest: transfer.furthest)
    state.withLock { state in
      state.redialling = redialling
      if [.otherFolder, .shutDown].contains(error.peerReason) { state.avoided.append(answered) }
    }
    context.events.send(.trace(error.message))
    if error.peerReason == .otherFolder {
      transfer.report(.notice("another receiver answers as \(answered), but saves in another folder"))
    }
    let (isQueueing, pauses) = (redialling.isQueueing(after: error), ServiceLimits.redialPauses)
    if !isQueueing { transfer.report(.waiting(.redial)) }
    guard error.peerReason != nil else { return left }
    // A peer that has just spoken would only say the same, and those that it turned away must not all return at once.
    let pause = min(left, isQueueing ? pauses.upperBound * .random(in: 0.25...1.0) : pauses.lowerBound)
    try await Task.sleep(for: pause)
    return left - pause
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
    // A pairing tells nothing, and is confirmed by its code.
    let isInDoubt =
      !isChosen && peer.hasAnotherKey && recipient.leavesKeyOpen(in: dial) && !transfer.isPairing
    transfer.update { ($0.peer, $0.code) = (peer, isInDoubt ? nil : code) }
    if isInDoubt { throw Doubt() }
    if earlier == nil { try terms.vet(peer) }
    state.withLock { ($0.answered, $0.standing.chosen) = (peer, $0.standing.chosen ?? peer) }
    // A restarted receiver decides afresh, under a new code. A fetch's offer comes from the other end.
    if earlier?.isSame(as: peer) != true, !transfer.isFetch { transfer.report(.offered) }
    context.events.send(.trace("Reached \(peer) at \(peer.addresses.first?.description ?? "no address")"))
  }

  /// Has the user compare the code, where the terms or a changed key call for that.
  @Sendable package func confirm() async throws { try await confirm(insisting: false) }

  /// The same, and also where the way in which the peer was found calls for it.
  package func confirm(insisting: Bool) async throws {
    let (peer, standing) = (transfer.peer, standing)
    guard !standing.isConfirmed, insisting || terms.verifiesCode || (recipient.isPicked && peer.hasAnotherKey)
    else {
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
