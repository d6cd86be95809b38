import NearbySystem
import NearbyTerminal
import NearbyTransfer
import NearbyWeb

/// `nearsend --web`: offers a source on a page until the command is stopped.
struct WebOffer {
  private struct Watcher: TransferWatcher {
    let report: TransferReport

    func handle(_ event: TransferEvent) { report.handle(event) }

    func watch(_ transfer: () async throws -> TransferSummary) async {
      report.offered(code: nil)
      do {
        _ = report.finished(try await report.showingProgress(transfer))
      } catch {
        report.failed(error)
      }
    }
  }

  let invocation: Invocation

  func serve(_ source: Source) async throws -> ExitStatus {
    let offer = source.makeOffer()
    guard offer.isResumable else {
      throw UsageError(
        "a page can be opened many times, but a stream read only once; save it as a file first")
    }
    CurrentProcess.raiseDescriptorLimit()
    var options = DownloadSite.Options()
    options.rateLimit = invocation.options.size(.limit)
    options.compresses = invocation.options.choice(.compress) != "off"
    let site = DownloadSite(source, from: invocation.name, options: options) { [output = invocation.output] in
      Watcher(report: TransferReport(.sending, $1, party: Party($0), output: output))
    }
    return try await WebPage(invocation).serve(site, to: "get \(offer.headline)") {
      try await Promise<ExitStatus>().value
    }
  }
}
