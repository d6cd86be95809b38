import Nearby
import NearbyHTTPServer
import NearbySystem
import NearbyTransfer

/// Shows the downloads of a site as transfers.
struct DownloadNarrator: Sendable {
  let makeWatcher: @Sendable (Visitor, Offer) -> any TransferWatcher

  /// Shows `body` as a transfer. Its failure is passed on, so that the visitor sees a broken download.
  func watching(_ sender: ForeignSender, for request: HTTPRequest, _ body: () async throws -> Void)
    async throws
  {
    try await show(sender.offer, to: Visitor(named: nil, at: request.client)) { onEvent in
      sender.start(onEvent: onEvent)
      try await body()
      return sender.finish()
    }
  }

  /// `transfer` gives nil, or throws, if it ends early.
  func show(
    _ offer: Offer, to visitor: Visitor,
    _ transfer: (@escaping @Sendable (TransferEvent) -> Void) async throws -> TransferSummary?
  ) async throws {
    let watcher = makeWatcher(visitor, offer)
    var failure: (any Error)?
    await watcher.watch {
      do {
        if let summary = try await transfer(watcher.handle) { return summary }
      } catch {
        failure = error
      }
      let name = offer.names.first.map { "'\($0)'" } ?? "the ZIP"
      if let problem = failure as? SourceProblem {
        throw NearbyError(.unreadableSource, "the download of \(name) was cut: \(problem)")
      }
      throw NearbyError(
        .linkLost, "the download of \(name) by \(visitor.name) stopped before its end", cause: failure)
    }
    if let failure { throw failure }
  }
}
