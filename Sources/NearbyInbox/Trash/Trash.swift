import NearbyFiles
import NearbySystem

/// What goes to the trash, as it was last seen.
struct TrashedThing: Sendable {
  enum Reason: Int64 { case replaced, removed }

  let name: FileName
  /// Where it lies, below the inbox.
  let folder: RelativePath
  let status: FileStatus
  /// Since when it has stood there, in milliseconds.
  var since: Int64
  /// Whether it is the sender's own copy.
  var isOwn: Bool
  /// What deleting it would free.
  var size: UInt64

  init(name: FileName, folder: RelativePath, _ status: FileStatus, since: Int64, isOwn: Bool) {
    (self.name, self.folder, self.status, self.since, self.isOwn) = (name, folder, status, since, isOwn)
    size = status.kind == .file && status.nameCount == 1 ? status.dataSize : 0
  }

  /// Counts something that this folder holds.
  mutating func add(_ inner: TrashedThing) { (size, since) = (size &+ inner.size, min(since, inner.since)) }
}

/// What one trash has taken since it was last asked.
struct TrashFilling {
  typealias Item = (time: BytePath, thing: TrashedThing, disposal: Fate.Disposal, reason: TrashedThing.Reason)

  /// The folder that holds the trash, below the inbox.
  let holder: RelativePath
  let items: [Item]
  /// When their transfer began, in milliseconds.
  var began: Int64 = 0
}

/// One transfer's part of one disk's `.nearby-trash/TIME/PATH`, which is made at first use. All of it blocks.
///
/// It is the only way by which anything leaves its name in an inbox.
final class Trash: Sendable {
  private struct State {
    var time: TrashTime?
    var items: [TrashFilling.Item] = []
  }

  let holder: Folder
  /// Where that lies, below the inbox.
  let path: RelativePath

  private let disk: Folder.Inheritance
  private let state: Locked<State> = Locked(State())

  init(in holder: Folder, at path: RelativePath, on disk: Folder.Inheritance) {
    (self.holder, self.path, self.disk) = (holder, path, disk)
  }

  /// Whether a rename leads here from such a folder.
  func reaches(_ other: Folder.Inheritance) -> Bool {
    (disk.device, disk.mount) == (other.device, other.mount)
  }

  /// Moves a file, link or whole folder here, out of `folder`.
  func take(
    _ thing: TrashedThing, from folder: Folder, _ disposal: Fate.Disposal, reason: TrashedThing.Reason
  ) throws {
    let name = thing.name.raw
    try filling(with: thing, reason: reason) { place in
      func move() throws { try folder.move(name, over: name, in: place) }
      // A folder's own `..` changes with the move.
      try thing.status.kind == .folder ? folder.openFolder(name).whileWritable(move) : move()
      return disposal
    }
  }

  /// Gives `item` the name of `old`, which comes here. Where the file system can, the two change places in one step, so
  /// that the name is never absent. What comes out is looked at afterwards, so no edit can slip in between.
  ///
  /// - Parameter sparesEdits: Whether a file that turns out to have been edited gets its name back.
  /// - Returns: How it is kept. Nil if `item` is still staged, and the name needs another look.
  func replace(
    _ old: TrashedThing, in folder: Folder, with item: StagedItem, _ disposal: Fate.Disposal,
    sparesEdits: Bool
  )
    throws -> Fate.Disposal?
  {
    let (name, staging) = (old.name.raw, try item.area.folder())
    var replaced: Fate.Disposal?
    try filling(with: old, reason: .replaced) { place in
      func holds(_ seen: FileStatus) -> Bool {
        guard let found = try? place.status(of: name) else { return false }
        return item.area.isNative ? found.isVersion(of: seen) : found.hasSizeAndTime(of: seen)
      }
      // There, the last look has to come before the move.
      let retimed = item.area.retimesOnRename ? try folder.status(of: name) : nil
      guard
        let isExchanged = try ignoring(
          .notFound, from: { try takeOut(name, of: folder, to: place, for: item) })
      else {
        return nil
      }
      if let retimed { try? place.setModified(of: name, to: retimed.modified) }
      let verdict = holds(old.status) ? disposal : .receiversWork
      if verdict == .receiversWork, sparesEdits {
        guard isExchanged else { return (try? place.move(name, to: name, in: folder)) == nil ? verdict : nil }
        _ = try place.exchange(name, with: name, in: folder)
        // The newcomer had the name for a moment, and may have been written to as well.
        guard holds(item.status) else { return verdict }
        try place.move(name, over: item.key, in: staging)
        return nil
      }
      do {
        if try isExchanged
          || ignoring(.exists, from: { try staging.move(item.key, to: name, in: folder) }) != nil
        {
          replaced = verdict
        }
      } catch {
        try? place.move(name, to: name, in: folder)
        throw error
      }
      return verdict
    }
    return replaced
  }

  /// Flushes the folders that have changed, and returns what has come, if anything has.
  func settle(flushing: Bool) throws -> TrashFilling? {
    try state.withLock { state in
      guard !state.items.isEmpty else { return nil }
      if flushing { try state.time?.flush() }
      return TrashFilling(holder: path, items: exchange(&state.items, with: []))
    }
  }

  func close() { state.withLock { $0.time.take() }?.removeIfUnused() }

  /// What to add to the words for a full disk. Empty if the trash holds nothing.
  var adviceOnRoom: String {
    let size = TrashFolder(in: holder)?.size ?? 0
    guard size > 0 else { return "" }
    return
      " (its trash holds \(NumberText.bytes(Double(size))); 'nearpeer trash --empty' there empties it)"
  }

  /// Returns whether `item` has taken the name in the same step. It goes by way of the trash, since what came out
  /// into the staging folder would be taken for a partial after a crash.
  private func takeOut(_ name: BytePath, of folder: Folder, to place: Folder, for item: StagedItem) throws
    -> Bool
  {
    var isExchanged = false
    if item.area.isNative {
      let staging = try item.area.folder()
      try staging.move(item.key, over: name, in: place)
      let exchanged = Result { try place.exchange(name, with: name, in: folder) }
      if (try? exchanged.get()) != true { try place.move(name, over: item.key, in: staging) }
      isExchanged = try exchanged.get()
    }
    if !isExchanged { try folder.move(name, over: name, in: place) }
    return isExchanged
  }

  /// Runs `fill` on a folder in which the thing's name is free. It returns how to keep what it has left there, if anything.
  private func filling(
    with thing: TrashedThing, reason: TrashedThing.Reason, _ fill: (Folder) throws -> Fate.Disposal?
  ) throws {
    let inner = RelativePath(components: Array(thing.folder.components.dropFirst(path.components.count)))
    try state.withLock { state in
      var place = try? state.time?.place(for: thing.name, in: inner)
      if place == nil {
        // Nothing in the trash is ever replaced, and others remove the folders that they find empty.
        try state.time?.flush()
        state.time = try TrashTime(in: holder)
        place = try state.time?.place(for: thing.name, in: inner)
      }
      guard let place, let time = state.time else { throw SystemError("mkdirat", .exists) }
      guard let disposal = try place.whileWritable({ try fill(place) }) else { return }
      state.items.append((time.name, thing, disposal, reason))
      time.isUsed = true
    }
  }
}

extension Folder {
  /// Runs `change` with the owner's write bit set for the moment, if it is missing and can be set.
  func whileWritable<Result>(_ change: () throws -> Result) throws -> Result {
    let mode = try status().mode
    guard mode & 0o200 == 0, (try? setPermissions(mode | 0o200)) != nil else { return try change() }
    defer { try? setPermissions(mode) }
    return try change()
  }
}
