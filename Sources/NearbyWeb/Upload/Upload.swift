import NearbySystem
import NearbyTransfer

/// One accepted upload, which outlives the requests that feed it.
final class Upload: Sendable {
  let receiver: ForeignReceiver

  private let outcome: Promise<Void> = Promise()

  init(_ receiver: ForeignReceiver) { self.receiver = receiver }

  var hasEnded: Bool { outcome.result != nil }

  func run() async throws -> TransferSummary {
    do {
      let summary = try await receiver.run(patience: WebLimits.uploadPatience)
      outcome.succeed(())
      return summary
    } catch {
      outcome.fail(error)
      throw error
    }
  }

  /// Throws if the upload has failed. After the last file it first waits for the end, so that the answer
  /// to that file vouches for the whole upload.
  func confirm() async throws {
    try receiver.checkNotStopped()
    if receiver.isOver { try await outcome.value }
  }
}
