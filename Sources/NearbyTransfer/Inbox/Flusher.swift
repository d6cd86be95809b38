import NearbySystem

/// Puts a group of files on the disk: one by one when they are few, else with one flush of the file system.
final class Flusher {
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
        try flush { try delivery.staging.folder().openFile(item.key) }
      }
    } catch {
      throw failure(error)
    }
  }

  /// Flushes the folders that hold the entries, and the files that were found identical, since nobody
  /// may have flushed those yet.
  func flushNames(of held: [(Arrival, Outcome)]) throws {
    guard isOn else { return }
    do {
      let flushesAll = flushesAll(held.count)
      if flushesAll { try delivery.root.flushFileSystem() }
      var flushed: Set<ObjectIdentifier> = []
      for (arrival, outcome) in held where !flushesAll || arrival.slot.place.isOnOtherDevice {
        let place = arrival.slot.place
        if outcome.twin?.kind == .file, let name = outcome.name {
          try flush { try folder(of: place).openFile(name.raw) }
        }
        if flushed.insert(ObjectIdentifier(place)).inserted { try flush { try folder(of: place) } }
      }
    } catch {
      throw failure(error)
    }
  }

  private func flushesAll(_ count: Int) -> Bool { canFlushAll && count > TransferLimits.singleFlushes }

  private func folder(of place: Place) throws -> Folder { try cursor.open(place.savedPath) }

  /// What cannot be opened, for its mode or because someone has moved it on, is flushed with all the rest.
  private func flush(_ open: () throws -> any OpenItem) throws {
    switch try? open() {
    case let folder as Folder: try folder.flushNames()
    case let file?: try file.flush()
    case nil: try delivery.root.flushFileSystem()
    }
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
