import NearbySystem

/// Summarises a manifest's folders, and learns of which the receiver has every file, so that those need no entries.
struct FolderComparison {
  private struct Candidate {
    let index: Int
    /// The indices of its files. Nil if it cannot be compared as a whole.
    var files: [Range<Int>]?
    var byteCount: UInt64 = 0

    mutating func add(fileAt index: Int, size: UInt64) {
      guard let count = files?.count else { return }
      byteCount += size
      if let last = files?.last, last.upperBound == index, last.count < FileLimits.heldRunFiles {
        files?[count - 1] = last.lowerBound..<index + 1
      } else if count < FileLimits.heldRuns {
        files?.append(index..<index + 1)
      } else {
        files = nil
      }
    }
  }

  private let manifest: Manifest
  private let seed: UInt64
  private let describer: EntryDescriber
  /// The folders, up to the last that can be compared.
  private var candidates: [Candidate] = []

  init(of manifest: Manifest, seed: UInt64, describedBy describer: EntryDescriber) {
    (self.manifest, self.seed, self.describer) = (manifest, seed, describer)
    var open: [Int] = []
    for (index, record) in manifest.records.enumerated() {
      open.removeLast(open.count - Int(record.depth))
      if record.kind == .folder {
        open.append(candidates.count)
        candidates.append(Candidate(index: index, files: record.isPartial ? nil : []))
      } else if record.kind == .file, let folder = open.last {
        candidates[folder].add(fileAt: index, size: record.size)
      }
    }
    while let last = candidates.last, last.files?.isEmpty != false { candidates.removeLast() }
  }

  /// Returns the indices of the files that the receiver holds, by that of their folder.
  func ask(through blocks: BlockBuilder, hearing replies: ReplyReader, reporter: Reporter) async throws
    -> [Int: [Range<Int>]]
  {
    let starts = Array(stride(from: 0, to: candidates.count, by: TransferLimits.summariesPerMessage))
    var asked: [Int: (folder: Candidate, fileCount: Int)] = [:]
    replies.expectWords(onFolders: starts.count)
    for start in starts {
      let summaries = candidates[start...].prefix(TransferLimits.summariesPerMessage).map { folder in
        let summary = summary(of: folder)
        if summary.files.fileCount > 0 { asked[folder.index] = (folder, summary.files.fileCount) }
        return summary
      }
      try await blocks.send(.folders(summaries))
      try await blocks.flush()
    }
    var held: [Int: [Range<Int>]] = [:]
    for _ in starts {
      for index in try await replies.nextAlikeFolders() {
        guard let (folder, count) = asked.removeValue(forKey: index) else {
          throw Violation("it claimed a folder that it was not asked about")
        }
        held[index] = folder.files
        reporter.endFiles(count: count, reusing: folder.byteCount)
      }
    }
    replies.expectUnchanged(held.values.joined())
    return held
  }

  private func summary(of folder: Candidate) -> FolderSummary {
    var files = FolderSummary.Digest()
    let isProvable = (folder.files ?? []).joined().allSatisfy { index in
      guard let version = describer.version(at: index) else { return false }
      return manifest.withName(at: index) { files.add($0, version, seed: seed) }
    }
    return FolderSummary(
      index: folder.index, depth: Int(manifest.records[folder.index].depth),
      name: manifest.name(at: folder.index),
      files: isProvable ? files : FolderSummary.Digest())
  }
}
