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

  /// The listener's part, once its user has confirmed.
  static func complete(_ invitation: Invitation, as device: LocalDevice) async throws {
    let peer = invitation.peer
    try await withSession(device.local, options: SessionOptions(maximumPeers: 2)) { session in
      try await invitation.accept(into: session)
      try await inTime(with: peer) { try await expect(.confirmed, from: peer, in: session) }
      try await device.knownDevices.trust(peer.id, named: peer.name)
      await device.knownDevices.noteCall(by: invitation)
      try? await session.send([Step.trusted.rawValue])
      // The dialler leaves once it has read that.
      _ = try? await withTimeout(ServiceLimits.shortestDial) {
        for await _ in session.activity where session.connectedPeers.isEmpty { break }
      }
    }
  }

  /// The dialler's part, once both users have confirmed.
  static func conclude(with peer: Peer, in session: Session) async throws {
    try await session.send([Step.confirmed.rawValue])
    try await inTime(with: peer) { try await expect(.trusted, from: peer, in: session) }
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
    var terms = Call.Terms(context.options)
    (terms.answerTime, terms.redialling, terms.verifiesCode) = (ServiceLimits.pairingTime, nil, true)
    terms.vet = { peer in
      if peer.isThisDevice {
        throw NearbyError(.invalidArgument, "\(peer) has this device's own key; name another device")
      }
    }
    terms.confirm = { transfer in
      if let code = transfer.code, try await confirm(transfer.peer, code) { return true }
      throw NearbyError(.declined, "not paired with \(transfer.peer): the code was not confirmed here")
    }
    // The question and the result say all that there is to say, so it has no events.
    let transfer = Transfer(
      .outgoing, Transfer.Details(.pairing, with: recipient.device), events: EventSink { _ in })
    let call = Call(for: transfer, to: recipient, in: directory, terms: terms, from: Call.Standing())
    do {
      try await call.run { dial in
        guard dial.protocolName == .nearby else {
          throw NearbyError(
            .invalidArgument, "a device that is reached by \(dial.protocolName) cannot be paired")
        }
        try await call.make(.pairing, by: dial) { try await Pairing.conclude(with: $1, in: $0) }
      }
    } catch let error as NearbyError where error.code == .notConnected {
      throw NearbyError(.declined, "not paired with \(transfer.peer): it left without confirming")
    }
    let peer = transfer.peer
    if let id = peer.id { try await context.device.knownDevices.trust(id, named: peer.name) }
    return peer
  }
}
