import NearbySystem
import NearbyTransfer

/// One accepted upload, which outlives the requests that feed it.
final class Upload: Sendable {
  /// Who proposes what, from which load of the page.
  struct Proposal {
    let visitor: Visitor
    let contents: ForeignOffer
    var page: String?
  }

  let receiver: ForeignReceiver
  /// Kept once its end has been reported, and its place given up.
  let reported: Promise<Void> = Promise()

  private let owner: String?
  private let page: String?
  private let names: Set<FileName>
  private let outcome: Promise<Void> = Promise()

  init(_ receiver: ForeignReceiver, of proposal: Proposal) {
    self.receiver = receiver
    (owner, page, names) = (proposal.contents.owner, proposal.page, Set(proposal.contents.offer.names))
  }

  /// Whether `proposal` is some of this again, from the same browser after a reload.
  func isRepeated(by proposal: Proposal) -> Bool {
    receiver.canResume && owner == proposal.contents.owner && page != proposal.page
      && !names.isDisjoint(with: proposal.contents.offer.names)
  }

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
