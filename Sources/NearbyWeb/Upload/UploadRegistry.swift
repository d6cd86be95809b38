import Nearby
import NearbySystem
import NearbyTransfer

/// Gets consent for uploads, runs them, and finds them again by the keys that their pages gave them.
final class UploadRegistry: Sendable {
  private struct State {
    var uploads: [(key: String?, upload: Upload)] = []
    var waitingCount: Int = 0
  }

  private let admit: UploadSite.Admit
  private let state: Locked<State> = Locked(State())
  private let tasks: TaskScope = TaskScope()

  init(admit: @escaping UploadSite.Admit) { self.admit = admit }

  func upload(for key: String) -> Upload? { state.withLock { $0.uploads.last { $0.key == key }?.upload } }

  /// Reads an offer, and returns once the inbox is ready for its files. Cancelling withdraws it.
  func open(key: String?, reading offer: () async throws -> Upload.Proposal) async throws -> Upload {
    try takeSlot()
    defer { state.withLock { $0.waitingCount -= 1 } }
    let proposal = try await offer()
    let (visitor, contents) = (proposal.visitor, proposal.contents)
    // A page can go without a word, and its upload holds the partial files.
    for earlier in state.withLock({ $0.uploads.map(\.upload) })
    where !earlier.hasEnded && earlier.isRepeated(by: proposal) {
      earlier.receiver.stop(NearbyError(.withdrawn, "another tab has taken the upload over"))
      try await earlier.reported.value
    }
    let (receiver, watcher) = try await admit(visitor, contents)
    let upload = Upload(receiver, of: proposal)
    state.withLock { $0.uploads.append((key, upload)) }
    tasks.run {
      await watcher.watch(upload.run)
      upload.reported.succeed(())
    }
    do {
      try await receiver.started()
      // Only a page can come back for an answer that it missed.
      if key == nil { try Task.checkCancellation() }
    } catch is CancellationError where key == nil {
      receiver.stop(NearbyError(.cancelledByPeer, "\(visitor.name) left before sending anything"))
      throw CancellationError()
    }
    return upload
  }

  func close() async { await tasks.close() }

  private func takeSlot() throws {
    try state.withLock { state in
      let forgotten = state.uploads.map(\.upload).filter(\.hasEnded).dropLast(WebLimits.rememberedUploads)
      state.uploads.removeAll { entry in forgotten.contains { $0 === entry.upload } }
      guard state.waitingCount + state.uploads.count(where: { !$0.upload.hasEnded }) < WebLimits.openUploads
      else {
        throw NearbyError(
          .declined, "it has \(WebLimits.openUploads) uploads already; try again when one has ended")
      }
      state.waitingCount += 1
    }
  }
}
