import Nearby
import NearbySystem
package import NearbyTransfer

/// One transfer to one recipient, by whichever protocol finds it.
package struct SendJob: Sendable {
  /// The recipient is already being sent to, under another of its names.
  private struct Duplicate: Error {}

  package let call: Call
  package let source: Source
  package let options: OutgoingTransfer.Options

  let outgoing: OutgoingTransfer
  /// The room in which the recipient is asked to pass it on.
  var relay: RelayHost?

  private let recipient: Recipient
  private let sender: Sender

  package var transfer: Transfer { call.transfer }

  /// The jobs of one send share `reached`, to find out that two of their recipients are one. A watch's pass
  /// goes to the very device that has accepted the `earlierPass`.
  init(
    of source: Source, options: OutgoingTransfer.Options, to recipient: Recipient, from sender: Sender,
    among reached: Locked<[RemoteDevice]>, after earlierPass: Call? = nil,
    as kind: (Offer) -> Transfer.Kind = Transfer.Kind.send, events: EventSink? = nil
  ) {
    let offer = OutgoingTransfer.offer(of: source, options: options)
    var details = Transfer.Details(
      kind(offer),
      with: earlierPass?.standing.chosen ?? recipient.device)
    details.recipient = recipient
    let transfer = Transfer(.outgoing, details, events: events ?? sender.context.events)
    var terms = Call.Terms(sender.context.options)
    if earlierPass != nil { terms.searchTime = ServiceLimits.passSearchTime }
    terms.redialling?.isResumable = offer.isResumable
    terms.redialling?.outlastsShutdown = sender.context.options.outlastsShutdown
    terms.vet = { peer in
      try reached.withLock { others in
        if others.contains(where: peer.isSame) { throw Duplicate() }
        others.append(peer)
      }
      try sender.fit(transfer, to: sender.directory.finder(for: peer.protocolName))
    }
    call = Call(
      for: transfer, to: recipient, in: sender.directory, terms: terms,
      from: earlierPass?.standing ?? Call.Standing())
    outgoing = OutgoingTransfer(source, offer: offer, options: options, onEvent: transfer.forward)
    (self.source, self.options, self.recipient, self.sender) = (source, options, recipient, sender)
  }

  /// Runs and reports the transfer.
  @discardableResult
  func run() async -> Result<TransferSummary, any Error> {
    let outcome = await Result(awaiting: {
      try await call.run { dial in
        guard let way = sender.senders[dial.protocolName] else {
          throw NearbyError.unlisted(dial.protocolName)
        }
        return try await way.send(self, by: dial)
      }
    })
    switch outcome {
    case .failure(is Duplicate):
      transfer.report(
        .withdrawn(NearbyError(.cancelled, "\(recipient.device.name) is another recipient's name")))
    case .failure(let error as NearbyError) where error.code == .holdsInbox:
      transfer.report(.withdrawn(NearbyError(.cancelled, error.message)))
    default: transfer.end(with: outcome)
    }
    return outcome
  }
}

extension Sender {
  /// An option that promises something is refused, not ignored, where the protocol cannot keep the promise.
  fileprivate func fit(_ transfer: Transfer, to way: any DeviceFinder) throws {
    let (offer, name) = (transfer.offer, transfer.peer.name)
    let needs: [(isNeeded: Bool, ability: ProtocolAbilities, lack: String)] = [
      (offer.intent.isMirroring, .mirroring, "cannot mirror"),
      (offer.intent == .check, .checking, "cannot compare files"),
      (offer.isWatch, .updating, "cannot keep files current"),
      (context.options.verifiesCode, .comparisonCode, "has no comparison code"),
      (context.options.removesSource, .durability, "does not confirm that a file is on the disk"),
    ]
    if let need = needs.first(where: { $0.isNeeded && !way.abilities.contains($0.ability) }) {
      throw NearbyError(
        .unsupported, "\(name) speaks \(way.title), which \(need.lack)",
        cause: FailureCause.protocolLacks(need.ability))
    }
    if !way.abilities.contains(.features) {
      try offer.checkHonoured(by: "\(name), which speaks \(way.title),", announcing: [])
    }
    if offer.intent == .update, !way.abilities.contains(.updating) {
      transfer.update { $0.kind.offer?.intent = .save }
      transfer.report(.notice("\(way.title) cannot update; \(name) may number files that it has"))
    }
  }
}
