public import Nearby
import NearbySystem

/// How two devices come to trust each other. Neither stores anything before it knows that both users said yes.
///
/// The listener's yes is its accepting the invitation. The dialler then sends `confirmed`, and hears `trusted`.
enum Pairing {
  private enum Step: UInt8 {
    case confirmed = 1
    case trusted = 2
  }

  /// An offer's field `intent` alone, with a value for which a receiver that cannot pair refuses it.
  static let invitationContext: [UInt8] = [10, 1, 64]

  /// The listener's part, once its user has confirmed.
  static func complete(_ invitation: Invitation, as device: LocalDevice) async throws {
    let peer = invitation.peer
    try await withSession(device.local, options: SessionOptions(maximumPeers: 2)) { session in
      try await invitation.accept(into: session)
      try await inTime(with: peer) { try await expect(.confirmed, from: peer, in: session) }
      try await device.knownDevices.trust(peer.id, named: peer.name)
      try? await session.send([Step.trusted.rawValue])
      // The dialler leaves once it has read that.
      _ = try? await withTimeout(ServiceLimits.shortestDial) {
        for await _ in session.activity where session.connectedPeers.isEmpty { break }
      }
    }
  }

  /// The dialler's part. The listener sees the code only with the invitation, so the users answer side by side.
  static func begin(by dial: Dial, in context: SendingContext, confirm: @escaping Sender.PairingQuestion)
    async throws -> RemoteDevice
  {
    let (reached, accepted) = (Promise<(peer: RemoteDevice, code: ComparisonCode)>(), Promise<Void>())
    var options = SessionOptions(maximumPeers: 2)
    options.follow(context.options.discovery)
    try await withSession(context.device.local, options: options) { session in
      try await withThrowingTaskGroup(of: Void.self) { group in
        group.addTask {
          let peer = try await session.invite(
            Destination(addresses: dial.addresses, id: dial.id), context: invitationContext,
            timeout: ServiceLimits.pairingTime
          ) { contact in
            let peer = context.recognising(RemoteDevice(contact.peer, at: [contact.address]))
            try dial.admit(peer)
            guard !peer.isThisDevice else {
              throw NearbyError(.invalidArgument, "\(peer) has this device's own key; name another device")
            }
            reached.succeed((peer, contact.code))
          }
          accepted.succeed(())
          try await inTime(with: peer) { try await expect(.trusted, from: peer, in: session) }
        }
        group.addTask {
          let (peer, code) = try await reached.value
          guard try await confirm(peer, code) else {
            throw NearbyError(.declined, "not paired with \(peer): the code was not confirmed here")
          }
          try await accepted.value
          try await session.send([Step.confirmed.rawValue])
        }
        while try await group.next() != nil {}
      }
    }
    let peer = try await reached.value.peer
    if let id = peer.id { try await context.device.knownDevices.trust(id, named: peer.name) }
    await context.remember(peer)
    return peer
  }

  private static func expect(_ step: Step, from peer: Peer, in session: Session) async throws {
    for await activity in session.activity {
      switch activity {
      case .message(let message):
        if message.bytes == [step.rawValue] { return }
        throw NearbyError(.protocolViolation, "\(peer) broke the rules of pairing")
      case .event(let event) where event.state == .notConnected:
        throw NearbyError(.declined, "not paired with \(peer): it left without confirming")
      default: break
      }
    }
    throw CancellationError()
  }

  private static func inTime(with peer: Peer, _ body: @escaping @Sendable () async throws -> Void)
    async throws
  {
    guard try await withTimeout(ServiceLimits.pairingTime, body) != nil else {
      throw NearbyError(.timedOut, "not paired with \(peer): the code was not confirmed in time")
    }
  }
}

extension Sender {
  /// Asks the user whether that device shows the same code. It is cancelled if the other user says no first.
  public typealias PairingQuestion = @Sendable (RemoteDevice, ComparisonCode) async throws -> Bool

  /// Makes this device and a receiver trust each other, if the users of both confirm the code.
  ///
  /// - Returns: The device that is now trusted.
  /// - Throws: `NearbyError`, with the code `declined` when either user says no; or as `send` does.
  @discardableResult
  public func pair(with recipient: Recipient, confirm: @escaping PairingQuestion) async throws -> RemoteDevice
  {
    try await context.refresh()
    let search = RecipientSearch(in: context, directory: directory, for: context.options.searchTime) { dial in
      guard dial.protocolName == .nearby else {
        throw NearbyError(
          .invalidArgument, "a device that is reached by \(dial.protocolName) cannot be paired")
      }
      return try await Pairing.begin(by: dial, in: self.context, confirm: confirm)
    }
    return try await search.reach(recipient)
  }
}
