package import NearbyTransfer

/// The command's part in one download or upload: showing it, and whatever follows its end.
package protocol TransferWatcher: Sendable {
  @Sendable func handle(_ event: TransferEvent)

  /// Runs `transfer`, once, and reports how it ended.
  func watch(_ transfer: () async throws -> TransferSummary) async
}
