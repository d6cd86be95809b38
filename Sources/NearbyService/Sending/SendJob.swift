package import Nearby
import NearbySystem
package import NearbyTransfer

/// One transfer to one recipient, by whichever protocol finds it, over as many links as it takes.
///
/// For each link the protocol calls `reached`, `confirmRecipient` and `accepted`.
package final class SendJob: Sendable {
  /// The recipient is already being sent to, under another of its names.
  private struct Duplicate: Error {}

  private struct State {
    /// The receiver that last answered, and the one to look for after a lost link.
    var answered: RemoteDevice?
    var chosen: RemoteDevice?
    /// Whether this side has no more to ask: a redial then goes ahead unasked.
    var isConfirmed: Bool = false
    var wasAccepted: Bool = false
  }

  package let transfer: Transfer
  package let source: Source
  package let options: OutgoingTransfer.Options

  let outgoing: OutgoingTransfer

  private let recipient: Recipient
  private let context: SendingContext
  private let directory: DeviceDirectory
  private let othersReached: Locked<[RemoteDevice]>
  private let state: Locked<State> = Locked(State())

  /// The jobs of one send share `reached`, to find out that two of their recipients are one.
  init(
    of source: Source, options: OutgoingTransfer.Options, to recipient: Recipient, from sender: Sender,
    among reached: Locked<[RemoteDevice]>
  ) {
    let offer = OutgoingTransfer.offer(of: source, options: options)
    var details = Transfer.Details(offer: offer, peer: recipient.device)
    details.recipient = recipient
    transfer = Transfer(.outgoing, details, events: sender.context.events)
    outgoing = OutgoingTransfer(source, offer: offer, options: options, onEvent: transfer.forward)
    (self.source, self.options, self.recipient) = (source, options, recipient)
    (context, directory, othersReached) = (sender.context, sender.directory, reached)
  }

  /// Whether the receiver has said yes to it, or to an earlier pass of its watch.
  var wasAccepted: Bool { state.withLock { $0.wasAccepted } }

  /// The next pass of a watch, which goes to the very device that has accepted this one.
  func followed(by source: Source, from sender: Sender) -> SendJob {
    let chosen = state.withLock { $0.chosen } ?? recipient.device
    let next = SendJob(of: source, options: options, to: Recipient(chosen), from: sender, among: Locked([]))
    next.state.withLock { $0 = State(chosen: chosen, isConfirmed: true, wasAccepted: true) }
    next.transfer.update { $0.isLaterPass = true }
    return next
  }

  /// Runs and reports the transfer.
  func run() async {
    let outcome = await Result(awaiting: { try await transfer.untilStopped(runOverLinks) })
    guard case .failure(is Duplicate) = outcome else { return transfer.end(with: outcome) }
    transfer.report(
      .withdrawn(NearbyError(.cancelled, "\(recipient.device.name) is another recipient's name")))
  }

  // MARK: For the protocol

  /// Notes who has answered. Call it before telling that device anything, and stop if it throws.
  package func reached(_ device: RemoteDevice, code: ComparisonCode? = nil, by dial: Dial) throws {
    try dial.admit(device)
    let device = context.recognising(device)
    let earlier = state.withLock { $0.answered }
    if earlier == nil {
      try othersReached.withLock { others in
        if others.contains(where: device.isSame) { throw Duplicate() }
        others.append(device)
      }
    }
    transfer.update { ($0.peer, $0.code) = (device, code) }
    if earlier == nil { try fitOffer(to: directory.sender(for: device.protocolName)) }
    state.withLock { ($0.answered, $0.chosen) = (device, $0.chosen ?? device) }
    // A restarted receiver decides afresh, under a new code.
    if earlier?.isSame(as: device) != true { transfer.report(.offered) }
    context.events.send(.trace("Reached \(device) at \(device.addresses.first?.description ?? "no address")"))
  }

  /// Has the user confirm the recipient, where the options or a changed key call for that.
  package func confirmRecipient() async throws {
    let peer = transfer.peer
    guard !state.withLock({ $0.isConfirmed }), recipient.isSuspect(peer) || context.options.verifiesCode
    else {
      return transfer.report(.waiting(.answer))
    }
    transfer.report(.waiting(.confirmation))
    guard try await context.options.confirm(transfer) else {
      throw NearbyError(.identityMismatch, "nothing was sent to \(peer), as it was not confirmed")
    }
    state.withLock { $0.isConfirmed = true }
  }

  /// Notes the receiver's yes, and remembers the receiver while `body` runs.
  package func accepted<Value>(then body: () async throws -> Value) async throws -> Value {
    let peer = transfer.peer
    state.withLock { ($0.chosen, $0.wasAccepted) = (peer, true) }
    transfer.report(.accepted(.answer))
    guard recipient.vouches(for: peer) else { return try await body() }
    async let remembering: Void = context.remember(peer)
    let outcome = await Result(awaiting: body)
    await remembering
    return try outcome.get()
  }

  /// An option that promises something is refused, not ignored, where the protocol cannot keep the promise.
  private func fitOffer(to sender: any ProtocolSender) throws {
    let name = transfer.peer.name
    let needs: [(isNeeded: Bool, ability: ProtocolAbilities, lack: String)] = [
      (options.intent.isMirroring, .mirroring, "cannot mirror"),
      (options.intent == .check, .checking, "cannot compare files"),
      (options.watchID != nil, .updating, "cannot keep files current"),
      (context.options.verifiesCode, .comparisonCode, "has no comparison code"),
      (context.options.removesSource, .durability, "does not confirm that a file is on the disk"),
    ]
    if let need = needs.first(where: { $0.isNeeded && !sender.abilities.contains($0.ability) }) {
      throw NearbyError(
        .unsupported, "\(name) speaks \(sender.title), which \(need.lack)",
        cause: FailureCause.protocolLacks(need.ability))
    }
    if !sender.abilities.contains(.features) {
      try outgoing.offer.checkHonoured(by: "\(name), which speaks \(sender.title),", announcing: [])
    }
    if options.intent == .update, !sender.abilities.contains(.updating) {
      transfer.update { $0.offer.intent = .save }
      transfer.report(.notice("\(sender.title) cannot update; \(name) may number files that it has"))
    }
  }

  // MARK: Finding and redialling

  @Sendable private func runOverLinks() async throws -> TransferSummary {
    var wait = transfer.isLaterPass ? ServiceLimits.passSearchTime : context.options.searchTime
    var clock = RedialClock(retryTime: options.retryTime)
    var excluded: [RemoteDevice] = []
    while true {
      do {
        return try await runOverOneLink(lookingFor: wait, except: excluded)
      } catch let error as NearbyError {
        guard case (let answered?, let chosen?) = state.withLock({ ($0.answered, $0.chosen) }) else {
          throw error
        }
        transfer.update { $0.peer = chosen }
        try checkWorthRedialling(after: error, hasRedialled: clock.hasBegun)
        guard let left = clock.linkLost(at: .now, furthest: transfer.furthest) else {
          throw NearbyError.linkLost(to: chosen)
        }
        context.events.send(.trace(error.message))
        if error.peerReason == .otherFolder {
          transfer.report(.notice("another receiver answers as \(answered), but saves in another folder"))
        }
        transfer.report(.waiting(.redial))
        if [.otherFolder, .shutDown].contains(error.peerReason) { excluded.append(answered) }
        // A receiver that has just spoken would only say the same.
        let pause = error.peerReason == nil ? .zero : min(left, ServiceLimits.redialPauses.lowerBound)
        if pause > .zero { try await Task.sleep(for: pause) }
        wait = left - pause
      }
    }
  }

  /// - Throws: The error with which the transfer ends, unless `error` is one that a new link may mend.
  private func checkWorthRedialling(after error: NearbyError, hasRedialled: Bool) throws {
    let peer = transfer.peer
    if error.code == .timedOut {
      throw NearbyError(.timedOut, error.message, cause: FailureCause.offerUnanswered)
    }
    guard try directory.sender(for: peer.protocolName).abilities.contains(.resuming) else { throw error }
    if hasRedialled {
      if [.peerNotFound, .unreachable].contains(error.code) { throw NearbyError.linkLost(to: peer) }
      if [.otherFolder, .noRoom].contains(error.peerReason) { return }
    }
    if error.peerReason == .shutDown, context.options.outlastsShutdown, outgoing.offer.isResumable { return }
    // The second is a link that was lost before the transfer could start on it.
    guard [.linkLost, .notConnected].contains(error.code) else { throw error }
    guard outgoing.offer.isResumable else { throw NearbyError.streamCut(with: peer) }
  }

  /// The first time, looks for the recipient. After that, for the same receiver wherever it now is.
  private func runOverOneLink(lookingFor wait: Duration, except excluded: [RemoteDevice]) async throws
    -> TransferSummary
  {
    let search = RecipientSearch(in: context, directory: directory, for: wait) { [self] dial in
      try await directory.sender(for: dial.protocolName).send(self, by: dial)
    }
    if let chosen = state.withLock({ $0.chosen }) {
      var choice = RecipientChoice(chosen)
      choice.excluded = excluded
      return try await search.reach(choice)
    }
    if case .named = recipient.kind { transfer.report(.waiting(.recipient)) }
    return try await search.reach(recipient)
  }
}
