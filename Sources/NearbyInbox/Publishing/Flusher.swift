import NearbyFiles
import NearbySystem

/// Puts a batch of files on the disk: one by one when they are few, else with one flush of the file system.
final class Flusher {
  private let writer: InboxWriter
  private let isOn: Bool
  private var cursor: FolderCursor

  init(_ writer: InboxWriter) {
    self.writer = writer
    isOn = writer.inbox.options.flushes && writer.rules.isCarriedOut
    cursor = FolderCursor(root: writer.root)
  }

  func flushData(of items: [StagedItem]) throws {
    guard isOn else { return }
    do {
      for (area, items) in Self.byArea(items, { $0.area }) {
        let isProven = try flushWhole(area, for: items.count) && area.wholeFlush == .reliable
        // A write of an earlier run may have failed before this one was there to be told.
        for item in items where item.status.kind == .file && (!isProven || item.isAdopted) {
          try flush(in: area) { try item.file ?? area.folder().openFile(item.key) }
        }
      }
    } catch {
      throw failure(error)
    }
  }

  /// Flushes the folders that hold the entries, and the files that were found identical, since nobody
  /// may have flushed those yet.
  func flushNames(of held: [(pending: PendingEntry, holding: Holding)]) throws {
    guard isOn else { return }
    do {
      for (area, held) in Self.byArea(held, { $0.pending.target.area }) {
        try flushNames(of: held, in: area)
      }
    } catch {
      distrustMatches(among: held)
      throw failure(error)
    }
  }

  private func flushNames(of held: [(pending: PendingEntry, holding: Holding)], in area: StagingArea) throws {
    let isWhole = try flushWhole(area, for: held.count)
    var flushed: Set<ObjectIdentifier> = []
    for (pending, holding) in held {
      let target = pending.target
      let isCovered = isWhole && !target.facts.isOnOtherDevice
      let isUnproven =
        holding.isFound && holding.status?.kind == .file && !(isCovered && area.wholeFlush == .reliable)
      // FAT keeps a file's size with its name, and writes it there only when the file is flushed.
      let isRenamed = !area.isNative && pending.stagedItem?.status.kind == .file
      if isUnproven || isRenamed {
        try flush(in: area) { try folder(of: target).openFile(holding.name.raw) }
      }
      if !isCovered, flushed.insert(ObjectIdentifier(target)).inserted {
        try flush(in: area) { try folder(of: target) }
      }
    }
    // There, an old name that outlived a crash would also share the file's blocks.
    if !area.isNative, held.contains(where: { $0.pending.stagedItem != nil }) {
      try area.folder().flushNames()
    }
  }

  private static func byArea<Element>(_ elements: [Element], _ area: (Element) -> StagingArea)
    -> [(StagingArea, [Element])]
  {
    guard let first = elements.first.map(area) else { return [] }
    guard elements.contains(where: { area($0) !== first }) else { return [(first, elements)] }
    return Dictionary(grouping: elements) { ObjectIdentifier(area($0)) }.values.map { (area($0[0]), $0) }
  }

  /// Flushes the file system if that is the faster way for so many entries, and returns whether it did.
  private func flushWhole(_ area: StagingArea, for count: Int) throws -> Bool {
    guard area.isNative, count > InboxLimits.singleFlushes else { return false }
    try area.root.flushFileSystem()
    return true
  }

  private func folder(of target: TargetFolder) throws -> Folder { try cursor.open(target) }

  /// What cannot be opened, for its mode or because someone has moved it on, is flushed with all the rest. So is a
  /// file whose file system has no call for it, and a drop box.
  private func flush(in area: StagingArea, _ open: () throws -> any OpenItem) throws {
    let flushed: Void? =
      switch try ignoring(.accessDenied, .notFound, .notAFolder, .linkLoop, from: open) {
      case let folder as Folder: folder.canBeListed ? try folder.flushNames() : nil
      case let file?: try ignoring(.invalidArgument, .unsupported, .notImplemented) { try file.flush() }
      case nil: nil
      }
    if flushed == nil { try (area.root.canBeListed ? area.root : area.folder()).flushFileSystem() }
  }

  /// A failed write is reported once. The next run must not find the file identical in the cache.
  private func distrustMatches(among held: [(pending: PendingEntry, holding: Holding)]) {
    for (pending, holding) in held where holding.isFound && holding.status?.kind == .file {
      try? folder(of: pending.target).openFile(holding.name.raw).forgetCache()
    }
  }

  private func failure(_ error: any Error) -> any Error {
    writer.distrustStaging()
    return writer.failure(error)
  }
}
