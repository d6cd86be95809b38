import NearbySystem

/// Summarises a manifest's folders, and learns of which the receiver has every file, so that those need no entries.
struct FolderComparison {
  private struct Candidate {
    var summary: FolderSummary
    /// The indices of its files. Nil if it cannot be compared as a whole.
    var files: [Range<Int>]? = []
    var byteCount: UInt64 = 0

    mutating func add(_ file: Entry, seed: UInt64) {
      guard let count = files?.count, count < FileLimits.heldRuns, summary.files.add(file, seed: seed) else {
        (files, summary.files) = (nil, FolderSummary.Digest())
        return
      }
      byteCount += file.size
      if let last = files?.last, last.upperBound == file.index, last.count < FileLimits.heldRunFiles {
        files?[count - 1] = last.lowerBound..<file.index + 1
      } else {
        files?.append(file.index..<file.index + 1)
      }
    }
  }

  private var candidates: [Candidate] = []

  /// `entries` are all of a manifest's, in order.
  init(of entries: some Sequence<Entry>, in manifest: Manifest, seed: UInt64) {
    var open: [Int] = []
    for entry in entries {
      open.removeLast(open.count - entry.depth)
      if entry.kind == .folder {
        open.append(candidates.count)
        candidates.append(
          Candidate(
            summary: FolderSummary(index: entry.index, depth: entry.depth, name: entry.name),
            files: manifest.records[entry.index].isPartial ? nil : []))
      } else if entry.isFile, let folder = open.last {
        candidates[folder].add(entry, seed: seed)
      }
    }
  }

  /// Returns the indices of the files that the receiver holds, by that of their folder.
  func ask(through blocks: BlockBuilder, hearing replies: ReplyReader, reporter: Reporter) async throws
    -> [Int: [Range<Int>]]
  {
    let asked = candidates.indices.filter { candidates[$0].summary.files.fileCount > 0 }
    guard let last = asked.last else { return [:] }
    var places = Dictionary(uniqueKeysWithValues: asked.map { (candidates[$0].summary.index, $0) })
    let starts = stride(from: 0, through: last, by: TransferLimits.summariesPerMessage)
    replies.expectWords(onFolders: Array(starts).count)
    for start in starts {
      try await blocks.send(
        .folders(candidates[start...last].prefix(TransferLimits.summariesPerMessage).map(\.summary)))
    }
    try await blocks.flush()
    var held: [Int: [Range<Int>]] = [:]
    for _ in starts {
      for index in try await replies.nextAlikeFolders() {
        guard let place = places.removeValue(forKey: index) else {
          throw Violation("it claimed a folder that it was not asked about")
        }
        held[index] = candidates[place].files
        reporter.endFiles(
          count: candidates[place].summary.files.fileCount, reusing: candidates[place].byteCount)
      }
    }
    replies.expectUnchanged(held.values.joined())
    return held
  }
}
