import Nearby
import NearbySystem
package import NearbyTransfer

/// A transfer that has consent and a place among those that run. Its protocol brings the bytes.
package final class AcceptedTransfer: Sendable {
  /// The sender has started the same transfer again, and the new one takes over.
  package struct Superseded: Error {
    package init() {}
  }

  package let transfer: Transfer

  let target: SaveTarget
  let options: IncomingTransfer.Options
  let place: Room.Place

  private let context: ReceivingContext

  /// - Throws: `Refusal.busy` when there is no place.
  init(
    _ transfer: Transfer, into target: SaveTarget, startupFiles: IncomingTransfer.Options.StartupFiles,
    in context: ReceivingContext
  ) throws {
    var options = IncomingTransfer.Options()
    options.startupFiles = startupFiles
    options.sizeLimit = context.options.sizeLimit
    options.folderTag = target.tag
    options.folder = try target.folder(for: transfer.peer)
    guard let place = context.gate.room.place(for: transfer.peer.id) else { throw Refusal.busy }
    self.place = place
    self.transfer = transfer
    self.target = target
    self.options = options
    self.context = context
  }

  /// The receiving end for a sender that speaks another protocol. It touches nothing before it is run.
  package func receiver(of contents: ForeignOffer) -> ForeignReceiver {
    let receiver = ForeignReceiver(contents, into: target.kind, options: options, onEvent: transfer.forward)
    transfer.whenStopped { _ in receiver.stop(CancellationError()) }
    return receiver
  }

  /// Hands over the message. Call it before the sender is told of success.
  ///
  /// - Throws: The reason for which the handler stopped the transfer, if it did.
  @Sendable package func deliver(_ text: String) throws {
    transfer.report(.text(text))
    if let reason = transfer.stopReason { throw reason }
  }

  /// Runs the transfer, reports its end, and gives up its place.
  package func run(_ body: () async throws -> TransferSummary) async {
    await end(with: Result(awaiting: body))
  }

  func end(with outcome: Result<TransferSummary, any Error>) async {
    context.noteEnd(of: transfer, with: outcome)
    if case .failure(is Superseded) = outcome {
      place.leave()
      return transfer.report(
        .withdrawn(NearbyError(.linkLost, "\(transfer.peer) has started the transfer again")))
    }
    transfer.end(with: outcome)
    if case .success(let summary) = outcome { await context.options.afterTransfer(transfer, summary) }
    if context.options.stopsAfterOne { context.gate.closing.succeed(()) } else { place.leave() }
  }
}
