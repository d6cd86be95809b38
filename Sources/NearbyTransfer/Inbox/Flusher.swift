import NearbySystem

/// Puts a group of files on the disk: one by one when they are few, else with one flush of the file system.
final class Flusher {
  private let delivery: Delivery
  private let isOn: Bool
  private var cursor: FolderCursor

  init(_ delivery: Delivery) {
    self.delivery = delivery
    isOn = delivery.inbox.options.flushes && delivery.intent != .check
    cursor = FolderCursor(root: delivery.root)
  }

  func flushData(of items: [StagedItem]) throws {
    guard isOn else { return }
    do {
      let isProven = try flushWhole(for: items.count) && delivery.wholeFlush == .reliable
      // A write of an earlier run may have failed before this one was there to be told.
      for item in items where item.status.kind == .file && (!isProven || item.survey.partialSize != nil) {
        try flush { try item.file ?? delivery.staging.folder().openFile(item.key) }
      }
    } catch {
      throw failure(error)
    }
  }

  /// Flushes the folders that hold the entries, and the files that were found identical, since nobody
  /// may have flushed those yet.
  func flushNames(of held: [(arrival: Arrival, outcome: Outcome)]) throws {
    guard isOn else { return }
    do {
      let isWhole = try flushWhole(for: held.count)
      var flushed: Set<ObjectIdentifier> = []
      for (arrival, outcome) in held {
        let place = arrival.slot.place
        let isCovered = isWhole && !place.isOnOtherDevice
        let isUnproven = outcome.twin?.kind == .file && !(isCovered && delivery.wholeFlush == .reliable)
        // FAT keeps a file's size with its name, and writes it there only when the file is flushed.
        let isRenamed = delivery.wholeFlush == .unknown && arrival.stagedItem?.status.kind == .file
        if isUnproven || isRenamed, let name = outcome.name {
          try flush { try folder(of: place).openFile(name.raw) }
        }
        if !isCovered, flushed.insert(ObjectIdentifier(place)).inserted {
          try flush { try folder(of: place) }
        }
      }
      // There, an old name that outlived a crash would also share the file's blocks.
      if delivery.wholeFlush == .unknown, held.contains(where: { $0.arrival.stagedItem != nil }) {
        try delivery.staging.folder().flushNames()
      }
    } catch {
      distrustTwins(among: held)
      throw failure(error)
    }
  }

  /// Flushes the file system if that is the faster way for so many entries, and returns whether it did.
  private func flushWhole(for count: Int) throws -> Bool {
    guard delivery.wholeFlush != .unknown, count > TransferLimits.singleFlushes else { return false }
    try delivery.root.flushFileSystem()
    return true
  }

  private func folder(of place: Place) throws -> Folder { try cursor.open(place.savedPath) }

  /// What cannot be opened, for its mode or because someone has moved it on, is flushed with all the rest.
  private func flush(_ open: () throws -> any OpenItem) throws {
    switch try ignoring(.accessDenied, .notFound, .notAFolder, .linkLoop, from: open) {
    case let folder as Folder: try folder.flushNames()
    case let file?: try file.flush()
    case nil: try delivery.root.flushFileSystem()
    }
  }

  /// A failed write is reported once. The next run must not find the file identical in the cache.
  private func distrustTwins(among held: [(arrival: Arrival, outcome: Outcome)]) {
    for (arrival, outcome) in held where outcome.twin?.kind == .file {
      if let name = outcome.name { try? folder(of: arrival.slot.place).openFile(name.raw).forgetCache() }
    }
  }

  private func failure(_ error: any Error) -> any Error {
    delivery.distrustStaging()
    return delivery.inbox.failure(error)
  }
}
