import NearbySystem

/// Puts a group of files on the disk: one by one when they are few, else with one flush of the file system.
final class Flusher {
  private let writer: InboxWriter
  private let isOn: Bool
  private var cursor: FolderCursor

  init(_ writer: InboxWriter) {
    self.writer = writer
    isOn = writer.inbox.options.flushes && writer.intent != .check
    cursor = FolderCursor(root: writer.root)
  }

  func flushData(of items: [StagedItem]) throws {
    guard isOn else { return }
    do {
      let isProven = try flushWhole(for: items.count) && writer.wholeFlush == .reliable
      // A write of an earlier run may have failed before this one was there to be told.
      for item in items where item.status.kind == .file && (!isProven || item.existing.partialSize != nil) {
        try flush { try item.file ?? writer.staging.folder().openFile(item.key) }
      }
    } catch {
      throw failure(error)
    }
  }

  /// Flushes the folders that hold the entries, and the files that were found identical, since nobody
  /// may have flushed those yet.
  func flushNames(of held: [(pending: PendingEntry, outcome: Outcome)]) throws {
    guard isOn else { return }
    do {
      let isWhole = try flushWhole(for: held.count)
      var flushed: Set<ObjectIdentifier> = []
      for (pending, outcome) in held {
        let target = pending.destination.parent
        let isCovered = isWhole && !target.isOnOtherDevice
        let isUnproven = outcome.match?.kind == .file && !(isCovered && writer.wholeFlush == .reliable)
        // FAT keeps a file's size with its name, and writes it there only when the file is flushed.
        let isRenamed = writer.wholeFlush == .unknown && pending.stagedItem?.status.kind == .file
        if isUnproven || isRenamed, let name = outcome.name {
          try flush { try folder(of: target).openFile(name.raw) }
        }
        if !isCovered, flushed.insert(ObjectIdentifier(target)).inserted {
          try flush { try folder(of: target) }
        }
      }
      // There, an old name that outlived a crash would also share the file's blocks.
      if writer.wholeFlush == .unknown, held.contains(where: { $0.pending.stagedItem != nil }) {
        try writer.staging.folder().flushNames()
      }
    } catch {
      distrustMatches(among: held)
      throw failure(error)
    }
  }

  /// Flushes the file system if that is the faster way for so many entries, and returns whether it did.
  private func flushWhole(for count: Int) throws -> Bool {
    guard writer.wholeFlush != .unknown, count > TransferLimits.singleFlushes else { return false }
    try writer.root.flushFileSystem()
    return true
  }

  private func folder(of target: TargetFolder) throws -> Folder { try cursor.open(target.savedPath) }

  /// What cannot be opened, for its mode or because someone has moved it on, is flushed with all the rest.
  private func flush(_ open: () throws -> any OpenItem) throws {
    switch try ignoring(.accessDenied, .notFound, .notAFolder, .linkLoop, from: open) {
    case let folder as Folder: try folder.flushNames()
    case let file?: try file.flush()
    case nil: try writer.root.flushFileSystem()
    }
  }

  /// A failed write is reported once. The next run must not find the file identical in the cache.
  private func distrustMatches(among held: [(pending: PendingEntry, outcome: Outcome)]) {
    for (pending, outcome) in held where outcome.match?.kind == .file {
      if let name = outcome.name {
        try? folder(of: pending.destination.parent).openFile(name.raw).forgetCache()
      }
    }
  }

  private func failure(_ error: any Error) -> any Error {
    writer.distrustStaging()
    return writer.inbox.failure(error)
  }
}
