import Nearby
import NearbySystem
import NearbyTransfer

/// What every request passes to reach a receiver or a sharer: it is made known, asked about, and given room.
///
/// The gate holds no policy. Who may write is up to ``ConsentPolicy``, and who may read to ``ShareServer``.
final class Gate: Sendable {
  /// Returns, with the reason, when the asking side gives up.
  typealias Withdrawal = @Sendable () async throws -> NearbyError

  let role: Role
  let device: LocalDevice
  let events: EventSink
  let room: Room
  let openness: Monitor<Receiver.Openness>
  /// Kept when the program is to stop.
  let closing: Promise<Void> = Promise()
  /// Whether it may then be started again, so that callers go on dialling.
  let isShuttingDown: Locked<Bool> = Locked(false)

  private let askers: [Receiver.Asker]
  private let nextNumber: @Sendable () async -> Int?

  init(
    of role: Role, on device: LocalDevice, room: Room, askers: [Receiver.Asker], events: EventSink,
    openness: Monitor<Receiver.Openness> = Monitor(Receiver.Openness()),
    nextNumber: @escaping @Sendable () async -> Int? = { nil }
  ) {
    (self.role, self.device, self.room, self.events) = (role, device, room, events)
    (self.askers, self.openness, self.nextNumber) = (askers, openness, nextNumber)
  }

  /// Makes the request's transfer and has `decide` rule on it, for as long as the peer waits and may come in.
  ///
  /// `decide` says no by throwing a ``Refusal``, and a yes must be reported by it.
  ///
  /// - Throws: `CancellationError`, or what to tell the peer. Either has been reported.
  func consider<Consent: Sendable>(
    _ proposed: Transfer.Details, withdrawal: @escaping Withdrawal,
    by decide: @escaping @Sendable (Transfer) async throws -> Consent
  ) async throws -> Consent {
    let isProbe = proposed.kind.offer?.isProbe == true
    async let number = isProbe ? nil : nextNumber()
    var details = proposed
    details.peer = await recognising(proposed.peer)
    details.number = await number
    let transfer = Transfer(
      details.kind.isFetch ? .outgoing : .incoming, details, events: isProbe ? EventSink { _ in } : events)
    transfer.report(.offered)
    let reason = Promise<NearbyError>()
    do {
      try checkWelcome(of: transfer)
      // A yes that crosses the withdrawal may have taken the only place, so it stands and runs its course.
      return try await cancelling {
        try await transfer.untilStopped { try await decide(transfer) }
      } when: {
        reason.succeed(try await withdrawal())
      }
    } catch is CancellationError where transfer.stopReason == nil {
      let plain = NearbyError(.withdrawn, "the offer of \(details.peer) ended before it was answered")
      let own = NearbyError(.cancelled, "the \(role.noun) has stopped")
      transfer.report(.withdrawn((try? reason.result?.get()) ?? (closing.result == nil ? plain : own)))
      throw CancellationError()
    } catch let error as NearbyError {
      transfer.end(with: .failure(error))
      throw NearbyError(.declined, "it cannot write to the folder that its user chose")
    } catch {
      let refusal = error as? Refusal ?? .byUser
      // A watch tries again after these. Any other refusal ends it, which is news.
      let isPassing = transfer.kind.offer?.isWatch == true && [.busy, .notVisible].contains(refusal)
      if !isPassing { transfer.treatAsNew() }
      transfer.report(.declined(refusal))
      let reason = refusal.reason(from: role)
      throw isPassing
        ? NearbyError(.noRoom, reason.message) : NearbyError(.declined, reason.message, cause: reason)
    }
  }

  /// Asks all askers at once, and withdraws the other questions at the first answer.
  ///
  /// - Throws: `unanswered` when none can answer.
  func ask(about transfer: Transfer, otherwise unanswered: Refusal) async throws -> Answer {
    let origin = Exposure.Origin(of: transfer.peer.addresses.first)
    let isShutOut = Promise<Void>()
    let answer = try await cancelling { [askers] in
      await withTaskGroup(of: Answer?.self) { group -> Answer? in
        for ask in askers { group.addTask { await ask(transfer) } }
        defer { group.cancelAll() }
        for await case let answer? in group { return answer }
        return nil
      }
    } when: {
      try await self.openness.waitUntil { !$0.welcomes(transfer, from: origin) }
      isShutOut.succeed(())
    }
    if isShutOut.result != nil { throw Refusal.notVisible }
    try checkWelcome(of: transfer)
    if let answer { return answer }
    try Task.checkCancellation()
    throw unanswered
  }

  /// `peer`, with what is known of it. A list that cannot be read trusts nobody.
  func recognising(_ peer: RemoteDevice) async -> RemoteDevice {
    do {
      return try await device.knownDevices.load().recognising(peer)
    } catch {
      events.send(.notice("nobody is trusted for now: \(error)"))
      return peer
    }
  }

  private func checkWelcome(of transfer: Transfer) throws {
    let openness = openness.read { $0 }
    // A receiver that is open everywhere is spared the look at its routes.
    let origin = openness.reach == .everywhere ? .unknown : Exposure.Origin(of: transfer.peer.addresses.first)
    guard openness.welcomes(transfer, from: origin) else { throw Refusal.notVisible }
  }
}
