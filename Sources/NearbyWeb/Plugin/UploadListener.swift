import Nearby
import NearbyService
import NearbyTransfer

/// The page of uploads, as a way into a receiver.
struct UploadListener: OfferListener {
  let page: WebPage
  let context: ReceivingContext

  func listen(while body: () async throws -> Void) async throws {
    let site = UploadSite(to: context.device.name, outlastsReloads: context.options.stopsAfterOne) {
      visitor, contents in
      let accepted = try await context.admit(contents.offer, from: RemoteDevice(visitor), resumes: true)
      return (accepted.receiver(of: contents), UploadWatcher(accepted: accepted, text: contents.offer.text))
    }
    try await page.serve(site, reportingTo: context.events, while: body)
  }
}

private struct UploadWatcher: TransferWatcher {
  let accepted: AcceptedTransfer
  let text: String?

  func handle(_ event: TransferEvent) { accepted.transfer.forward(event) }

  func watch(_ transfer: () async throws -> TransferSummary) async {
    await accepted.run {
      do {
        let summary = try await transfer()
        if let text { try accepted.deliver(text) }
        return summary
      } catch let error as NearbyError where error.code == .withdrawn {
        throw AcceptedTransfer.Superseded()
      }
    }
  }
}
