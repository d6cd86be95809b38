package import Nearby
import NearbySystem
import NearbyTransfer

/// Decides who may read a share. A yes holds for one run of the fetcher's program, however often that dials.
final class ReadConsent: Sendable {
  private let names: [FileName]
  private let device: LocalDevice
  private let options: Sharer.Options
  private let askers: [Receiver.Asker]
  private let events: EventSink
  /// When each was last heard from.
  private let admitted: Locked<[Peer: ContinuousClock.Instant]> = Locked([:])

  init(
    to names: [FileName], on device: LocalDevice, options: Sharer.Options, askers: [Receiver.Asker],
    events: EventSink
  ) {
    (self.names, self.device, self.options) = (names, device, options)
    (self.askers, self.events) = (askers, events)
  }

  /// The fetcher, or nil when the invitation has been declined or has ended.
  func admit(_ invitation: Invitation) async -> RemoteDevice? {
    guard invitation.context.starts(with: ShareProtocol.invitationContext) else {
      invitation.decline(reason: "it shares files, and takes none; start nearrecv there")
      return nil
    }
    let known = (try? await device.knownDevices.load()) ?? KnownDevices()
    let fetcher = known.recognising(RemoteDevice(invitation.peer, at: [invitation.address]))
    let lastHeard = admitted.withLock { $0[invitation.peer] }
    if lastHeard.map({ $0 + ServiceLimits.longestConsent < .now }) ?? true {
      guard await decide(invitation, of: fetcher) else { return nil }
    }
    admitted.withLock { admitted in
      admitted[invitation.peer] = .now
      guard admitted.count > ServiceLimits.admittedFetchers else { return }
      if let oldest = admitted.min(by: { $0.value < $1.value }) { admitted[oldest.key] = nil }
    }
    return fetcher
  }

  private func decide(_ invitation: Invitation, of fetcher: RemoteDevice) async -> Bool {
    let isWelcome = options.others == .accept || options.readers.contains(invitation.peer.id)
    // A shell that completes a path must not show on this screen, whatever the answer.
    guard !invitation.context.starts(with: ShareProtocol.unaskedInvitationContext) else {
      if !isWelcome { invitation.decline(reason: "it would have to ask its user") }
      return isWelcome
    }
    var details = Transfer.Details(
      offer: Offer(names: names, byteCount: nil), peer: fetcher, code: invitation.code)
    (details.isReadRequest, details.isFetch) = (true, true)
    let request = Transfer(.outgoing, details, events: events)
    request.report(.offered)
    do {
      if !isWelcome, let refusal = try await refusal(of: request, brought: invitation) {
        request.report(.declined(refusal))
        invitation.decline(reason: refusal.reasonForFetcher)
        return false
      }
    } catch {
      invitation.decline(reason: "it was stopped")
      request.report(.withdrawn(await invitation.ended() ?? NearbyError(wrapping: error)))
      return false
    }
    request.report(.accepted(isWelcome ? .options : .answer))
    request.report(.admitted)
    return true
  }

  /// - Throws: `CancellationError` when the question has been withdrawn.
  private func refusal(of request: Transfer, brought invitation: Invitation) async throws -> Refusal? {
    guard options.others == .ask else { return .notTheExpectedSender }
    return try await cancelling { [askers] in
      try await request.untilStopped {
        if let answer = await Answer.first(of: askers, about: request) {
          return answer.intent == nil ? Refusal.byUser : nil
        }
        try Task.checkCancellation()
        return .nobodyToAsk
      }
    } when: {
      await invitation.ended()
    }
  }
}

extension Refusal {
  fileprivate var reasonForFetcher: String {
    switch self {
    case .nobodyToAsk: "it has no terminal to ask on; it needs --yes, or --to with this device's ID"
    case .notTheExpectedSender: "it shares with other devices"
    default: reasonForSender
    }
  }
}

extension KnownDevices {
  /// The key that `text` stands for: a whole ID, or a known device's name or the start of its ID.
  ///
  /// - Throws: `NearbyError` with the code `invalidArgument`. A stranger's name is only its claim.
  package func reader(named text: String) throws -> DeviceID {
    if let selector = PeerSelector(text), !selector.isAddress,
      let id = try RecipientChoice(selector, known: restricted(to: [.nearby])).expectedID
    {
      return id
    }
    throw NearbyError(
      .invalidArgument, "'\(text)' is no known device; give its whole ID, as 'nearpeer id' prints it there")
  }
}
