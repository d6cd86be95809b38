package import Nearby
import NearbySystem
package import NearbyTransfer

/// What every way into a running receiver shares: the one path from an offer to its consent.
package final class ReceivingContext: Sendable {
  package let options: Receiver.Options

  let gate: Gate
  let targets: SaveTargets

  private let policy: ConsentPolicy
  private let running: Locked<[Transfer.ID: Transfer]> = Locked([:])
  private let watches: Locked<WatchConsents> = Locked(WatchConsents())

  package var device: LocalDevice { gate.device }
  package var events: EventSink { gate.events }

  init(behind gate: Gate, options: Receiver.Options, target: SaveTarget) {
    (self.gate, self.options) = (gate, options)
    targets = SaveTargets(common: target, of: gate.device, options: options)
    policy = ConsentPolicy(options: options, writesToSink: target.inbox == nil)
  }

  /// Decides on an offer, asking if need be. The caller must run what it gets.
  ///
  /// - Parameters:
  ///   - offer: What is proposed. A message in it is kept from the askers.
  ///   - sender: Who proposes it, with an ID only if our own protocol proved that.
  ///   - code: The comparison code, where the protocol has one.
  ///   - resumes: Whether the protocol can carry on from what an earlier transfer left.
  ///   - withdrawal: Returns, with the reason, when the sender gives up. Cancelling the task says so too.
  /// - Throws: `CancellationError`, or what to tell the sender. Either has been reported.
  package func admit(
    _ offer: Offer, from sender: RemoteDevice, code: ComparisonCode? = nil, resumes: Bool = false,
    withdrawal: @escaping @Sendable () async throws -> NearbyError = {
      try await Promise<NearbyError>().value
    }
  ) async throws -> AcceptedTransfer {
    let isLaterPass = watches.withLock { $0.consent(covering: offer, from: sender, at: .now) } != nil
    var details = Transfer.Details(
      isLaterPass ? .laterPass(offer.asInvited) : .send(offer.asInvited), with: sender, code: code)
    let target = targets.common
    details.folder = target.inbox?.folder
    details.replacesFiles = policy.replacesFiles(offer)
    details.storesStartupFiles =
      options.asksAboutStartupFiles && !options.groupsBySender
      && target.inbox?.takesStartupFiles(from: offer) == true
    details.canResume = resumes && target.inbox != nil && offer.leavesPartials
    return try await gate.consider(details, withdrawal: withdrawal, by: obtainConsent)
  }

  /// Returns once this side's user has confirmed a pairing. The caller must report its end.
  ///
  /// - Throws: As `admit` does.
  func admitPairing(by invitation: Invitation) async throws -> Transfer {
    let details = Transfer.Details(.pairing, with: invitation.caller, code: invitation.code)
    return try await gate.consider(details, withdrawal: invitation.withdrawal) { [gate, policy] transfer in
      guard gate.openness.read({ $0.pairingWaiters > 0 }) || policy.asksAboutPairing(with: transfer.peer)
      else {
        throw Refusal.pairingUnconfirmed
      }
      let answer = try await gate.ask(about: transfer, otherwise: .pairingUnconfirmed)
      guard answer.confirmsPairing else { throw answer.intent == nil ? Refusal.byUser : .pairingUnconfirmed }
      transfer.report(.accepted(.answer))
      return transfer
    }
  }

  /// Decides on a request for earlier copies as on a mirror, and returns the copies that the sender may have.
  ///
  /// - Throws: As `admit` does.
  func admitRestore(by invitation: Invitation) async throws -> EarlierCopies {
    let details = Transfer.Details(.restoring, with: invitation.caller, code: invitation.code)
    return try await gate.consider(details, withdrawal: invitation.withdrawal) { [self] transfer in
      let (offer, sender) = (transfer.offer, transfer.peer)
      var grounds = Transfer.Acceptance.answer
      switch policy.decide(offer, from: sender) {
      case .decline(let refusal): throw refusal
      case .accept(let reason): grounds = reason
      case .ask(let otherwise):
        let answer = try await gate.ask(about: transfer, otherwise: otherwise)
        if let refusal = policy.refusal(of: offer, given: answer) { throw refusal }
      }
      let target = try await targets.target(for: sender)
      guard let inbox = target.inbox else { throw Refusal.notOneFile }
      let folder = try target.folder(for: sender) ?? .top
      transfer.report(.accepted(grounds))
      transfer.report(.admitted)
      return EarlierCopies(inbox: inbox, folder: folder, sender: invitation.peer.id)
    }
  }

  /// Where the things of a sender go whose updates or mirrors need nobody's yes. Nil for any other.
  func placeOfUnaskedUpdates(from caller: RemoteDevice) async throws -> (Inbox, RelativePath)? {
    let sender = await gate.recognising(caller)
    guard policy.takesUpdatesUnasked(from: sender) else { return nil }
    let target = try await targets.target(for: sender)
    return try target.inbox.map { ($0, try target.folder(for: sender) ?? .top) }
  }

  func shutDown() {
    // In this order, a sender hears that the receiver may be back, and not of a plain cancellation.
    gate.isShuttingDown.withLock { $0 = true }
    for transfer in running.withLock({ $0.values }) { transfer.cancel() }
    gate.closing.succeed(())
  }

  /// Stopping a pass takes back the yes to its watch, and the time that a finished one took was no silence.
  func noteEnd(of transfer: Transfer, with outcome: Result<TransferSummary, any Error>) {
    running.withLock { $0[transfer.id] = nil }
    if transfer.stopReason != nil {
      watches.withLock { $0.revoke(transfer.offer, from: transfer.peer) }
    } else if case .success = outcome {
      watches.withLock { $0.renew(transfer.offer, from: transfer.peer, at: .now) }
    }
  }

  // MARK: Consent

  @Sendable private func obtainConsent(to transfer: Transfer) async throws -> AcceptedTransfer {
    guard !gate.room.isFull else { throw Refusal.busy }
    let (offer, sender) = (transfer.offer, transfer.peer)
    let watch = watches.withLock { $0.consent(covering: offer, from: sender, at: .now) }
    // Its watch comes back with an offer that says what it is about.
    guard watch != nil || !offer.isProbe else { throw Refusal.busy }
    var grounds = Transfer.Acceptance.answer
    var target = try await targets.own(of: sender) ?? watch?.target ?? targets.common
    transfer.update { [target] in $0.folder = target.inbox?.folder }
    var startupFiles = IncomingTransfer.Options.StartupFiles.refused
    switch policy.decide(offer, from: sender) {
    case .decline(let refusal):
      throw refusal
    case .accept(let reason):
      grounds = reason
      if reason == .trust, sender.awaitsName { await learnName(of: sender) }
    case .ask where watch?.isAnswered == true:
      (startupFiles, target) = (watch?.startupFiles ?? .refused, watch?.target ?? target)
      transfer.update { [target] in $0.folder = target.inbox?.folder }
    case .ask where offer.isProbe:
      throw Refusal.busy
    case .ask(let otherwise):
      transfer.treatAsNew()
      let answer = try await gate.ask(about: transfer, otherwise: otherwise)
      if let refusal = policy.refusal(of: offer, given: answer) { throw refusal }
      if transfer.storesStartupFiles { startupFiles = .offered }
      if let folder = answer.folder, target.inbox != nil {
        target = try await SaveTarget(folder: folder, of: device, options: options)
        transfer.update { [target] in $0.folder = target.inbox?.folder }
      }
      if answer.trustsSender, await trustSender(of: transfer) { grounds = .newTrust }
    }
    if sender.isTrusted || grounds == .newTrust || sender.id.map(options.onlyFrom.contains) == true {
      startupFiles = .all
    }
    let accepted = try AcceptedTransfer(transfer, into: target, startupFiles: startupFiles, in: self)
    running.withLock { $0[transfer.id] = transfer }
    watches.withLock {
      $0.add(offer, from: sender, into: target, on: grounds, startupFiles: startupFiles, at: .now)
    }
    transfer.report(.accepted(grounds))
    return accepted
  }

  private func trustSender(of transfer: Transfer) async -> Bool {
    let sender = transfer.peer
    guard let id = sender.id else { return false }
    do {
      try await device.knownDevices.trust(id, named: sender.name)
      return true
    } catch {
      transfer.report(.notice("\(sender) is accepted only this once: \(error)"))
      return false
    }
  }

  /// A device that was trusted by its ID gets its name when it is first met. Failing costs only the label.
  private func learnName(of sender: RemoteDevice) async {
    guard let id = sender.id else { return }
    try? await device.knownDevices.update { if $0.trusts(id) { $0.trust(id, named: sender.name) } }
  }
}

extension Offer {
  /// Whether a transfer of it that breaks off leaves anything from which the next can carry on.
  var leavesPartials: Bool { isResumable && !intent.onlyCompares && fileCount > 0 }
}
