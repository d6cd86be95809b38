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

  private let context: ReceivingContext
  private let holdsRoom: Locked<Bool> = Locked(true)

  init(_ transfer: Transfer, into target: SaveTarget, in context: ReceivingContext) throws {
    var options = IncomingTransfer.Options()
    options.sizeLimit = context.options.sizeLimit
    options.folderTag = target.tag
    if context.options.groupsBySender {
      options.folder = try RelativePath(SaveTarget.folderName(for: transfer.peer))
    }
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
    let outcome = await Result(awaiting: body)
    context.forget(transfer)
    if case .failure(is Superseded) = outcome {
      giveUpRoom()
      return transfer.report(
        .withdrawn(NearbyError(.linkLost, "\(transfer.peer) has started the transfer again")))
    }
    transfer.end(with: outcome)
    if case .success(let summary) = outcome { await context.options.afterTransfer(transfer, summary) }
    if context.options.stopsAfterOne { context.ending.succeed(()) } else { giveUpRoom() }
  }

  /// Lets another transfer run while this one has no link. The one place of `stopsAfterOne` stays taken.
  func pause() { if !context.options.stopsAfterOne { giveUpRoom() } }

  /// Returns false if there is no room to go on.
  func resume() -> Bool {
    holdsRoom.withLock { holdsRoom in
      holdsRoom = holdsRoom || context.running.takeRoom()
      return holdsRoom
    }
  }

  func giveUpRoom() {
    if holdsRoom.withLock({ exchange(&$0, with: false) }) { context.running.giveRoom() }
  }
}
