package import Nearby
import NearbySystem
package import NearbyTransfer

/// What every way into a running receiver shares: the one path from an offer to its consent.
package final class ReceivingContext: Sendable {
  package let device: LocalDevice
  package let options: Receiver.Options
  package let events: EventSink

  let target: SaveTarget
  let running: RunningTransfers
  let openness: Monitor<Receiver.Openness>
  /// Kept when the receiver is to stop.
  let ending: Promise<Void> = Promise()

  private let policy: ConsentPolicy
  private let askers: [Receiver.Asker]
  private let watches: Locked<WatchConsents> = Locked(WatchConsents())

  init(
    device: LocalDevice, options: Receiver.Options, target: SaveTarget, openness: Monitor<Receiver.Openness>,
    askers: [Receiver.Asker],
    events: EventSink
  ) {
    self.device = device
    self.options = options
    self.target = target
    self.openness = openness
    self.askers = askers
    self.events = events
    policy = ConsentPolicy(options: options, writesToSink: target.inbox == nil)
    running = RunningTransfers(room: options.stopsAfterOne ? 1 : ServiceLimits.runningTransfers)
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
    var details = Transfer.Details(offer: offer.asInvited, peer: sender, code: code)
    details.folder = target.inbox?.folder
    details.isLaterPass = watches.withLock { $0.consent(covering: offer, from: sender) } != nil
    details.replacesFiles = policy.replacesFiles(offer)
    details.canResume = resumes && target.inbox != nil && offer.leavesPartials
    return try await consider(details, withdrawal: withdrawal, by: obtainConsent)
  }

  /// Returns once this side's user has confirmed a pairing. The caller must report its end.
  ///
  /// - Throws: As `admit` does.
  func admitPairing(
    with sender: RemoteDevice, code: ComparisonCode,
    withdrawal: @escaping @Sendable () async throws -> NearbyError
  ) async throws -> Transfer {
    var details = Transfer.Details(offer: Offer(), peer: sender, code: code)
    details.isPairing = true
    return try await consider(details, withdrawal: withdrawal) { [self] transfer, _ in
      guard openness.read({ $0.pairingWaiters > 0 }) || policy.asksAboutPairing(with: transfer.peer),
        let answer = try await firstAnswer(about: transfer)
      else { throw Declined(refusal: .pairingUnconfirmed) }
      guard answer.confirmsPairing else {
        throw Declined(refusal: answer.intent == nil ? .byUser : .pairingUnconfirmed)
      }
      transfer.report(.accepted(.answer))
      return transfer
    }
  }

  /// Makes the transfer and has `decide` rule on it, while the sender waits and may reach this receiver.
  private func consider<Consent: Sendable>(
    _ proposed: Transfer.Details, withdrawal: @escaping @Sendable () async throws -> NearbyError,
    by decide: @escaping @Sendable (Transfer, KnownDevices) async throws -> Consent
  ) async throws -> Consent {
    async let number = options.nextNumber()
    let known = await knownDevices()
    var details = proposed
    let sender = known.recognising(proposed.peer)
    (details.peer, details.number) = (sender, await number)
    let transfer = Transfer(.incoming, details, events: events)
    transfer.report(.offered)
    let reason = Promise<NearbyError>()
    do {
      if let refusal = openness.read({ exclusion(of: transfer, by: $0) }) { throw Declined(refusal: refusal) }
      // A yes that crosses the withdrawal may have taken the only place, so it stands and runs its course.
      return try await cancelling {
        try await transfer.untilStopped { try await decide(transfer, known) }
      } when: {
        reason.succeed(try await withdrawal())
      }
    } catch is CancellationError where transfer.stopReason == nil {
      let plain = NearbyError(.withdrawn, "the offer of \(sender) ended before it was answered")
      let own = NearbyError(.cancelled, "the receiver has stopped")
      transfer.report(.withdrawn((try? reason.result?.get()) ?? (ending.result == nil ? plain : own)))
      throw CancellationError()
    } catch let error as NearbyError {
      transfer.end(with: .failure(error))
      throw NearbyError(.declined, "it cannot write to the folder that its user chose")
    } catch {
      let refusal = (error as? Declined)?.refusal ?? .byUser
      // A watch tries again after these. Any other refusal ends it, which is news.
      let isPassing = transfer.offer.isWatch && [.busy, .notVisible].contains(refusal)
      if !isPassing { transfer.update { $0.isLaterPass = false } }
      transfer.report(.declined(refusal))
      throw NearbyError(isPassing ? .noRoom : .declined, refusal.reasonForSender)
    }
  }

  func shutDown() {
    running.shutDown()
    ending.succeed(())
  }

  /// Notes the end of an accepted transfer. Stopping a pass takes back the yes to its watch.
  func forget(_ transfer: Transfer) {
    running.remove(transfer)
    if transfer.stopReason != nil { watches.withLock { $0.revoke(transfer.offer, from: transfer.peer) } }
  }

  // MARK: Consent

  private struct Declined: Error {
    let refusal: Refusal
  }

  private func exclusion(of transfer: Transfer, by openness: Receiver.Openness) -> Refusal? {
    policy.exclusion(of: transfer.peer, pairing: transfer.isPairing, by: openness)
  }

  @Sendable private func obtainConsent(to transfer: Transfer, known: KnownDevices) async throws
    -> AcceptedTransfer
  {
    guard running.hasRoom else { throw Declined(refusal: .busy) }
    let watch = watches.withLock { $0.consent(covering: transfer.offer, from: transfer.peer) }
    var (grounds, target): (Transfer.Acceptance, SaveTarget) = (.answer, watch?.target ?? target)
    transfer.update { [target] in $0.folder = target.inbox?.folder }
    switch policy.decide(transfer.offer, from: transfer.peer) {
    case .decline(let refusal):
      throw Declined(refusal: refusal)
    case .accept(let reason):
      grounds = reason
      if reason == .trust { await learnName(of: transfer.peer, known: known) }
    case .ask where watch?.isAnswered == true:
      break
    case .ask(let otherwise):
      transfer.update { $0.isLaterPass = false }
      guard let answer = try await firstAnswer(about: transfer) else { throw Declined(refusal: otherwise) }
      if let refusal = policy.refusal(of: transfer.offer, given: answer) { throw Declined(refusal: refusal) }
      if let folder = answer.folder, target.inbox != nil {
        target = try await SaveTarget(folder: folder, of: device, options: options)
        transfer.update { [target] in $0.folder = target.inbox?.folder }
      }
      if answer.trustsSender, await trustSender(of: transfer) { grounds = .newTrust }
    }
    let accepted = try AcceptedTransfer(transfer, into: target, in: self)
    guard running.takeRoom() else { throw Declined(refusal: .busy) }
    running.add(transfer)
    watches.withLock {
      $0.add(
        transfer.offer, from: transfer.peer, into: target,
        isAnswered: grounds == .answer || grounds == .newTrust)
    }
    transfer.report(.accepted(grounds))
    return accepted
  }

  private func firstAnswer(about transfer: Transfer) async throws -> Answer? {
    let answer = try await cancelling { [askers] in
      await Answer.first(of: askers, about: transfer)
    } when: {
      try await self.openness.waitUntil { self.exclusion(of: transfer, by: $0) != nil }
    }
    if let refusal = openness.read({ exclusion(of: transfer, by: $0) }) { throw Declined(refusal: refusal) }
    if answer == nil { try Task.checkCancellation() }
    return answer
  }

  /// A list that cannot be read trusts nobody.
  private func knownDevices() async -> KnownDevices {
    do {
      return try await device.knownDevices.load()
    } catch {
      events.send(.notice("nobody is trusted for now: \(error)"))
      return KnownDevices()
    }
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
  private func learnName(of sender: RemoteDevice, known: KnownDevices) async {
    guard let id = sender.id, known.matching(.id(id)).contains(where: { $0.name == nil }) else { return }
    try? await device.knownDevices.update { if $0.trusts(id) { $0.trust(id, named: sender.name) } }
  }
}

extension Offer {
  /// Whether a transfer of it that breaks off leaves anything from which the next can carry on.
  var leavesPartials: Bool { isResumable && !intent.onlyCompares && fileCount > 0 }
}
