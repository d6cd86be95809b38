import Nearby
import NearbySystem

extension ByteStream {
  /// Runs one side of a transfer on a thread of its own. If it fails, the peer is told why.
  ///
  /// - Throws: `CancellationError` when the task is cancelled, else ``NearbyError``.
  func runTransfer(named name: String, _ body: () async throws -> Void) async throws {
    do {
      try await withOwnThread(named: name, body)
      finish()
    } catch {
      let reason = NearbyError(endingTransferWith: peer, Task.isCancelled ? CancellationError() : error)
      cancel(reason: reason.asToldToPeer)
      try Task.checkCancellation()
      throw reason
    }
  }
}
