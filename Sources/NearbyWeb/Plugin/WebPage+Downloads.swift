import Nearby
package import NearbyService
import NearbySystem
import NearbyTransfer

extension Sharer {
  /// Shows the share on a page until the task is cancelled. Whoever has the address may read all of it.
  package func serve(page: WebPageOptions, onEvent: @escaping ServiceEvent.Handler) async throws {
    try await WebPage(
      page, of: device, on: options.discovery, usualPort: WebLimits.sharePort, tokenFile: .sharePageToken
    )
    .offer(tree, until: nil, from: device, sending: options.transfer, events: EventSink(onEvent))
  }
}

extension WebPage {
  /// Serves downloads until the task is cancelled, or nothing is left of a `remainder`.
  ///
  /// - Throws: `incomplete` if some of that could not be read.
  func offer(
    _ catalog: some Catalog, until remainder: Remainder?, from device: LocalDevice,
    sending: OutgoingTransfer.Options, events: EventSink
  ) async throws {
    var terms = DownloadSite.Options()
    (terms.rateLimit, terms.compresses) = (sending.rateLimit, sending.compression != .off)
    terms.remainder = remainder
    let site = DownloadSite(catalog, from: device.name, options: terms) { visitor, offer in
      let details = Transfer.Details(.send(offer), with: RemoteDevice(visitor))
      return DownloadWatcher(transfer: Transfer(.outgoing, details, events: events))
    }
    try await serve(site, reportingTo: events) {
      let failures = try await site.ending.value
      // A message is on the page itself, whose style and script have yet to be asked for.
      if catalog.text != nil { try await Task.sleep(for: WebLimits.downloadPause) }
      try await server.waitUntilIdle()
      guard failures == 0 else {
        throw NearbyError(
          .incomplete,
          "not everything was downloaded: \(NumberText.count(failures, "file")) could not be read here")
      }
    }
  }
}

private struct DownloadWatcher: TransferWatcher {
  let transfer: Transfer

  func handle(_ event: TransferEvent) { transfer.forward(event) }

  /// A download runs in its request's task, so that is what a stop cancels.
  func watch(_ download: () async throws -> TransferSummary) async {
    await withUnsafeCurrentTask { task in
      let running = Locked(task)
      defer { running.withLock { $0 = nil } }
      transfer.whenStopped { _ in running.withLock { $0?.cancel() } }
      transfer.report(.offered)
      transfer.end(with: await Result(awaiting: download))
    }
  }
}
