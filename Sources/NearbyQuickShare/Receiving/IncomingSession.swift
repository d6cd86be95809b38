import Nearby
import NearbyService
import NearbySystem
import NearbyTransfer

/// One offer from a Quick Share sender, from its introduction to the farewell.
///
/// Its variables belong to whoever reads the channel.
final class IncomingSession: @unchecked Sendable {
  private let channel: Channel
  private let sender: RemoteDevice
  private var ledger: PayloadLedger
  /// What ended the wait for consent from the sender's side. A yes may have crossed it.
  private var interruption: (any Error)?
  private var hasAccepted: Bool = false

  init(over channel: Channel, from sender: RemoteDevice, expecting ledger: PayloadLedger) {
    (self.channel, self.sender, self.ledger) = (channel, sender, ledger)
    channel.textIDs = ledger.textIDs
  }

  /// Gets consent and receives.
  func run(in context: ReceivingContext, onConsent: () -> Void) async {
    let accepted: AcceptedTransfer
    do {
      accepted = try await context.admit(
        ledger.contents.offer, from: sender, code: channel.pin, withdrawal: awaitWithdrawal)
    } catch {
      return await channel.part(with: farewell(after: interruption ?? error))
    }
    onConsent()
    await accepted.run {
      do {
        let summary = try await receive(accepted)
        // A disconnection is all that a sender hears of success, and there is no word for "most of it".
        await channel.part(with: summary.isComplete ? .disconnection : .cancellation([]))
        return summary
      } catch {
        await channel.part(with: farewell(after: error))
        throw NearbyError.explaining(error, withPeer: sender.name)
      }
    }
  }

  private func farewell(after error: any Error) -> Channel.Farewell {
    let code = (error as? NearbyError)?.code
    if code == .cancelledByPeer { return .disconnection }
    guard !hasAccepted else { return .cancellation(ledger.openPayloads) }
    return .refusal(code == .noSpace ? .noSpace : code == .timedOut ? .timedOut : .reject)
  }

  @Sendable private func awaitWithdrawal() async throws -> NearbyError {
    let fault: any Error
    do {
      let isEarly = try await withTimeout(QuickShareLimits.answerTime) { [self] in
        _ = try await nextChunk(by: nil)
        return true
      }
      fault =
        isEarly == true
        ? MalformedData("it sent contents before it had an answer")
        : NearbyError(.timedOut, "the offer of \(sender.name) has waited too long")
    } catch  where !(error is CancellationError) {
      fault = error
    }
    interruption = fault
    let hasBrokenRules = fault is MalformedData || (fault as? NearbyError)?.code == .timedOut
    return NearbyError(
      .withdrawn,
      hasBrokenRules
        ? "\(NearbyError.explaining(fault, withPeer: sender.name))" : "\(sender.name) withdrew its offer")
  }

  private func receive(_ accepted: AcceptedTransfer) async throws -> TransferSummary {
    if let interruption { throw interruption }
    channel.frames.setResetsOnClose(true)
    channel.frameLimit = QuickShareLimits.contentFrameBytes
    let receiver = accepted.receiver(of: ledger.contents)
    let stop = Promise<Void>()
    accepted.transfer.whenStopped { _ in stop.succeed(()) }
    async let reading: Void = cancelling { [self] in
      do {
        try await withOwnThread(named: "nearby-quick") { try await takePayloads(into: receiver) }
      } catch {
        receiver.stop(error)
        throw error
      }
    } when: {
      try await stop.value
    }
    // Patience is counted by the reader, for whom texts and dropped files count too.
    let summary = try await receiver.run(patience: .seconds(Int32.max))
    try await reading
    if let message = ledger.message { try accepted.deliver(message) }
    return summary
  }

  /// It blocks on the disk.
  private func takePayloads(into receiver: ForeignReceiver) async throws {
    try await receiver.started()
    hasAccepted = true
    try await channel.send(.response(.accept))
    var deadline = ContinuousClock.now + QuickShareLimits.patience
    while !ledger.isComplete {
      let chunk = try await nextChunk(by: deadline)
      if let (item, offset) = try ledger.take(chunk), !chunk.body.isEmpty || chunk.isLast {
        var rest = chunk.body
        _ = try await receiver.receive(item, from: offset) { buffer in
          let piece = rest.part(from: 0, upTo: buffer.count)
          buffer.copyMemory(from: piece)
          rest = rest.part(from: piece.count)
          return piece.count
        }
      }
      if !chunk.body.isEmpty || chunk.isLast { deadline = .now + QuickShareLimits.patience }
    }
  }

  private func nextChunk(by deadline: ContinuousClock.Instant?) async throws -> Chunk {
    while true {
      switch try await channel.next(by: deadline) {
      case .content(let chunk): return chunk
      // Samsung's sender says yes to its own offer.
      case .message(.response(.accept)): continue
      case .message(.cancel), .message(.response):
        throw NearbyError(.cancelledByPeer, "\(sender.name) cancelled the transfer")
      case .message: throw MalformedData.outOfTurn
      case .end: throw LinkFault(reason: "it left before all had come")
      }
    }
  }
}
