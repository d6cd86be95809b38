import NearbySystem
import NearbyTerminal
import NearbyTransfer
import NearbyWeb

/// The way into `nearrecv` for browsers and curl. A visitor proves no key, and so is always a stranger.
struct WebEntrance: Sendable {
  private struct Watcher: TransferWatcher {
    let report: TransferReport
    let reception: Reception

    func handle(_ event: TransferEvent) { report.handle(event) }

    func watch(_ transfer: () async throws -> TransferSummary) async {
      let result = await Result(awaiting: {
        let summary = try await report.showingProgress(transfer)
        if let text = report.offer.text { try reception.place.deliver(text, report: report) }
        return summary
      })
      await reception.conclude(report, with: result)
    }
  }

  private let page: WebPage
  private let invocation: Invocation
  private let reception: Reception

  init(to reception: Reception, _ invocation: Invocation) throws {
    self.reception = reception
    self.invocation = invocation
    page = try WebPage(invocation)
  }

  /// Serves visitors until `--once` has had its transfer, or the task is cancelled.
  func serve() async throws -> ExitStatus {
    let site = UploadSite(to: invocation.name) { visitor, contents in
      let report = TransferReport(.receiving, contents.offer, party: Party(visitor), output: reception.output)
      let receiver = try reception.place.receiver(of: contents, report: report)
      do {
        try await reception.admit(report, code: nil)
      } catch is CancellationError {
        report.notice("the offer of \(report.party.description) ended before it was answered")
        throw CancellationError()
      }
      return (receiver, Watcher(report: report, reception: reception))
    }
    return try await page.serve(site, to: "send from a phone or a browser") {
      if invocation.options.has(.trustedOnly) || invocation.options.bytes(.from) != nil {
        reception.output.notice("a browser has no ID, so --trusted-only and --from decline every upload")
      }
      return try await reception.ending.value
    }
  }
}
