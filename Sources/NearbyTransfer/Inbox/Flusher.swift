import NearbySystem

/// Puts a group of files on the disk: one by one when they are few, else with one flush of the file system.
struct Flusher {
  private let delivery: Delivery
  private let isOn: Bool
  private let canFlushAll: Bool
  private var cursor: FolderCursor

  init(_ delivery: Delivery) {
    self.delivery = delivery
    isOn = delivery.inbox.options.flushes && delivery.intent != .check
    canFlushAll = delivery.root.canFlushFileSystem
    cursor = FolderCursor(root: delivery.root)
  }

  func flushData(of items: [StagedItem]) throws {
    guard isOn else { return }
    do {
      if flushesAll(items.count) { return try delivery.root.flushFileSystem() }
      for item in items where item.status.kind == .file {
        try flushFile(item.key, in: try delivery.staging.folder())
      }
    } catch {
      throw failure(error)
    }
  }

  /// Flushes the folders that hold the entries, and the files that were found identical, since nobody
  /// may have flushed those yet.
  mutating func flushNames(of held: [(Arrival, Outcome)]) throws {
    guard isOn else { return }
    do {
      let flushesAll = flushesAll(held.count)
      if flushesAll { try delivery.root.flushFileSystem() }
      var flushed: Set<ObjectIdentifier> = []
      for (arrival, outcome) in held where !flushesAll || arrival.slot.place.isOnOtherDevice {
        let place = arrival.slot.place
        if outcome.twin?.kind == .file, let name = outcome.name {
          try flushFile(name.raw, in: try cursor.open(place.savedPath))
        }
        if flushed.insert(ObjectIdentifier(place)).inserted { try cursor.open(place.savedPath).flushNames() }
      }
    } catch {
      throw failure(error)
    }
  }

  private func flushesAll(_ count: Int) -> Bool { canFlushAll && count > TransferLimits.singleFlushes }

  private func flushFile(_ name: BytePath, in folder: Folder) throws {
    // A file whose mode lets not even its owner read cannot be opened.
    guard let file = try ignoring(.accessDenied, from: { try folder.openFile(name) }) else {
      return try folder.flushFileSystem()
    }
    try file.flush()
  }

  private func failure(_ error: any Error) -> any Error {
    delivery.distrustStaging()
    return delivery.inbox.failure(error)
  }
}

extension Folder {
  /// Some network file systems cannot flush a folder; their servers commit a rename before they answer.
  func flushNames() throws { _ = try ignoring(.invalidArgument, .unsupported) { try flush() } }
}
