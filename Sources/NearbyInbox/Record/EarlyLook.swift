package import NearbyFiles
import NearbySystem

/// Looks at the copies of a sender's folders while that sender still lists them, so that both ends walk at once.
///
/// It changes nothing, and serves one transfer: the one whose listing had begun before it. To that transfer, a later
/// edit of a copy is one that was made while it ran.
package final class EarlyLook: Sendable {
  /// Nil once the transfer has taken them.
  private let looks: Locked<[RelativePath: FolderLook]?> = Locked([:])

  package init() {}

  /// Looks at each folder within `roots` that has stamps of `sender`, until all are seen or the transfer takes over.
  package func run(below roots: [RelativePath], in inbox: Inbox, of sender: String) async throws {
    try await withOwnThread(named: "nearby-look") {
      guard let file = inbox.existingRecord else { return }
      defer { file.close() }
      let (root, location, _) = try inbox.openRoot(forWriting: false)
      let record = StampRecord(in: file, owner: sender, inbox: location)
      try await withWorkerPool(named: "nearby-look", upTo: InboxLimits.lookingThreads) { workers in
        try look(at: roots.flatMap(record.folders), below: root, in: record, of: inbox, on: workers)
      }
    }
  }

  /// Ends the looking, and hands over what has been seen. Nil from the second time on.
  func finish() -> [RelativePath: FolderLook]? { looks.withLock { $0.take() } }

  private var isOver: Bool { looks.withLock { $0 == nil } }

  private func look(
    at folders: [RelativePath], below root: Folder, in record: StampRecord, of inbox: Inbox,
    on workers: WorkerPool
  ) throws {
    let protected = inbox.protectedPaths()
    try workers.map(folders, inRunsOf: InboxLimits.foldersPerJob) { [self] some in
      var cursor = FolderCursor(root: root)
      for path in some where !isOver {
        let began = Timestamp.now
        let look = FolderLook(at: path, forAtLeast: 1, in: record, besides: protected, through: &cursor)
        // A change within the clock's last tick could be followed by one that leaves the folder's time alone.
        guard let look, began.isTickAfter(nanoseconds: look.status.changed.wrappingNanoseconds) else {
          continue
        }
        looks.withLock { $0?[path] = look }
      }
    } then: {
      try Task.checkCancellation()
    }
  }
}
