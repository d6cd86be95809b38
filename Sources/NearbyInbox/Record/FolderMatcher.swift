import NearbyFiles
import NearbySystem

/// Holds a sender's summaries against the stamps of whole folders, several at a time. It blocks.
struct FolderMatcher {
  private struct Question {
    let summary: FolderSummary
    let path: RelativePath
    let earlyLook: FolderLook?
  }

  private let record: StampRecord
  private let writer: InboxWriter
  private let workers: WorkerPool
  /// What was seen while the sender was still listing, once the first summaries have come.
  private var earlyLooks: [RelativePath: FolderLook] = [:]
  /// The base, then the folders around the last summary.
  private var paths: [RelativePath]
  /// The hashes of the paths that have been asked about. To ask again gains a sender no more of this end's memory.
  private var asked: Set<Int> = []
  /// By the index of its entry, each folder that has matched and has not been entered.
  private var matches: [Int: HeldFiles] = [:]

  /// Nil where no stamp could settle a file.
  init?(in writer: InboxWriter, base: TargetFolder, workers: WorkerPool?) {
    guard let record = writer.stamps, let workers, writer.rules.trustsStamps, base.hasStamps,
      !base.facts.isNew
    else { return nil }
    (self.record, self.writer, self.workers, paths) = (record, writer, workers, [base.savedPath()])
  }

  /// Takes the next summaries, depth first, and returns those whose files are all unchanged on both ends.
  mutating func match(_ summaries: [FolderSummary], seed: UInt64) throws -> [FolderSummary] {
    if let looks = writer.reception.options.earlyLook?.finish() { earlyLooks = looks }
    let questions = summaries.compactMap { summary -> Question? in
      paths.removeSubrange((summary.depth + 1)...)
      let path = paths[summary.depth].appending(summary.name)
      paths.append(path)
      guard summary.files.fileCount > 0, asked.insert(path.hashValue).inserted else { return nil }
      return Question(summary: summary, path: path, earlyLook: earlyLooks.removeValue(forKey: path))
    }
    var matched: [FolderSummary] = []
    try workers.map(questions, inRunsOf: InboxLimits.foldersPerJob) { [record, writer] some in
      var cursor = FolderCursor(root: writer.root)
      return some.compactMap { question -> (FolderSummary, HeldFiles)? in
        let expected = question.summary.files
        let look =
          question.earlyLook.flatMap { $0.isCurrent(below: writer.root) ? $0 : nil }
          ?? FolderLook(
            at: question.path, forAtLeast: expected.fileCount, in: record, besides: writer.protected,
            through: &cursor)
        guard let look, !writer.refusesStartupFiles(in: look.status, isSent: true),
          look.digest(seed: seed) == expected
        else { return nil }
        writer.confirmed.insert(onNativeDisk: look.identities)
        return (question.summary, look.files)
      }
    } then: { found in
      try Task.checkCancellation()
      for (summary, files) in found {
        matches[summary.index] = files
        matched.append(summary)
        writer.reporter.endFiles(count: summary.files.fileCount, reusing: files.byteCount)
      }
    }
    return matched
  }

  mutating func takeFiles(of folder: Entry) -> HeldFiles? {
    folder.heldFiles.isEmpty ? nil : matches.removeValue(forKey: folder.index)
  }
}
