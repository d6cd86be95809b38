import NearbyFiles
import NearbySystem

/// Holds a sender's summaries against the stamps of whole folders, several at a time. It blocks.
struct FolderMatcher {
  private let record: StampRecord
  private let writer: InboxWriter
  private let workers: WorkerPool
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
    let placed = summaries.compactMap { summary -> (FolderSummary, RelativePath)? in
      paths.removeSubrange((summary.depth + 1)...)
      let path = paths[summary.depth].appending(summary.name)
      paths.append(path)
      return summary.files.fileCount > 0 && asked.insert(path.hashValue).inserted ? (summary, path) : nil
    }
    var matched: [FolderSummary] = []
    try workers.map(placed, inRunsOf: InboxLimits.foldersPerJob) { [record, writer] some in
      var cursor = FolderCursor(root: writer.root)
      return some.compactMap { summary, path in
        (try? HeldFiles(
          at: path, matching: summary.files, seed: seed, in: record, of: writer, through: &cursor))
          .map { (summary, $0) }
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

/// The files of one folder that are as their sender has them, by their stamps.
struct HeldFiles: Sendable {
  let folder: RelativePath
  private(set) var byteCount: UInt64 = 0
  /// All else that the folder held.
  private(set) var otherNames: [BytePath] = []
  /// For each file, in few bytes as there may be millions: its name's length, its name, its size and `isSpecial`.
  private var packed: ByteWriter = ByteWriter()

  /// Nil unless the files whose stamps match are just those of the `digest`. They are confirmed then.
  fileprivate init?(
    at path: RelativePath, matching digest: FolderSummary.Digest, seed: UInt64, in record: StampRecord,
    of writer: InboxWriter, through cursor: inout FolderCursor
  ) throws {
    folder = path
    let originals = record.originals(in: path)
    guard originals.count >= digest.fileCount else { return nil }
    let handle = try cursor.open(path)
    guard handle.keepsNamesApart, !writer.refusesStartupFiles(in: try handle.status(), isSent: true) else {
      return nil
    }
    let names = try handle.names()
    // A few files among very many are cheaper to look for one by one.
    guard names.count <= 2 * digest.fileCount + InboxLimits.otherNamesLookedAt else { return nil }
    var (found, identities) = (FolderSummary.Digest(), [FileStatus.Identity]())
    for name in names {
      guard let status = try handle.status(of: name), status.kind == .file,
        let original = originals[Stamp.copy(status)], !writer.protected.contains(status),
        FileName.fault(in: name.bytes) == nil, found.add(name.bytes, original, seed: seed)
      else {
        otherNames.append(name)
        continue
      }
      identities.append(status.identity)
      byteCount &+= status.size
      packed.byte(UInt8(name.bytes.count))
      packed.raw(name.bytes)
      packed.varint(status.size)
      packed.byte(status.nameCount > 1 || FileName(checked: name.bytes).looksNumbered ? 1 : 0)
    }
    guard found == digest else { return nil }
    writer.confirmed.insert(onNativeDisk: identities)
  }

  /// Gives each file one of the `indices`. A special one has further names, or one that a counter could take.
  func forEach(
    among indices: [Range<Int>],
    _ visit: (_ index: Int, _ name: UnsafeRawBufferPointer, _ size: UInt64, _ isSpecial: Bool) throws -> Void
  ) throws {
    try ByteReader.reading(packed.bytes) { reader in
      for index in indices.joined() {
        try visit(index, reader.raw(Int(reader.byte())), reader.varint(), reader.byte() == 1)
      }
    }
  }
}
