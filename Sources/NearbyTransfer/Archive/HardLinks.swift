import NearbySystem

/// A file of a transfer that has further names among its entries.
final class LinkedFile: Sendable {
  /// Where the receiver holds it whole, once the publisher has seen to that.
  let place: Locked<(folder: TargetFolder, name: FileName, status: FileStatus)?> = Locked(nil)
  /// Whether it gets its name only when a mirror has removed a folder, so that the others have to wait too.
  let isBehindFolder: Locked<Bool> = Locked(false)
}

/// One run's files with several names. A name is only ever linked to an earlier entry that has arrived, so a sender
/// can reach nothing else by it. It blocks.
struct HardLinks {
  private struct FirstName {
    let file: LinkedFile = LinkedFile()
    let size: UInt64
    let folder: TargetFolder
    /// The further names that must wait for it. Nil once it has gone to the publisher.
    var waiting: [IndexedEntry]? = []
  }

  private var firstNames: [Int: FirstName] = [:]
  /// By device, whether its file system has hard links.
  private var support: [UInt64: Bool] = [:]

  /// Takes note of any file's entry.
  mutating func add(_ entry: Entry, in folder: TargetFolder) {
    guard entry.firstName == entry.index else { return }
    firstNames[entry.index] = FirstName(size: entry.size, folder: folder)
  }

  /// Takes note of any file that its stamps have settled, and that the publisher therefore never sees.
  mutating func noteUnchanged(_ entry: Entry, through cursor: inout FolderCursor) {
    guard entry.firstName == entry.index, let first = firstNames[entry.index] else { return }
    firstNames[entry.index]?.waiting = nil
    guard let status = try? cursor.open(first.folder).status(of: entry.name.raw), status.kind == .file else {
      return
    }
    first.file.place.withLock { $0 = (first.folder, entry.name, status) }
  }

  /// Adds a further name to `group`, now or after its first. Returns false if it has to come as a file of its own.
  mutating func join(
    _ entry: Entry, at destination: EntryDestination, existing: ExistingCopies, writer: InboxWriter,
    group: inout PendingGroup
  ) -> Bool {
    guard let index = entry.firstName, index != entry.index, let first = firstNames[index],
      entry.kind == .file(size: first.size), first.folder.facts.absence == nil
    else { return false }
    let folders = [first.folder, destination.parent]
    guard Set(folders.map(\.area.inheritance.device)).count == 1,
      !folders.contains(where: \.facts.isOnOtherDevice)
    else {
      writer.traits.note(.hardLinks, "their names lie on different disks")
      return false
    }
    guard hasLinks(destination.parent.area) else {
      writer.traits.note(.hardLinks, "the file system has none")
      return false
    }
    let pending = PendingEntry(destination, .furtherName(first.file, existing))
    if first.waiting == nil {
      group.append(pending, index: entry.index, size: entry.size)
    } else {
      firstNames[index]?.waiting?.append(IndexedEntry(index: entry.index, size: entry.size, pending: pending))
    }
    return true
  }

  /// Adds any file to `group`, and after it the names that have waited for it.
  mutating func hand(_ file: IndexedEntry, to group: inout PendingGroup) {
    guard !firstNames.isEmpty, let first = firstNames[file.index] else {
      return group.append(file.pending, index: file.index, size: file.size)
    }
    file.pending.linkedFile = first.file
    first.file.isBehindFolder.withLock { $0 = file.isBehindFolder }
    group.append(file.pending, index: file.index, size: file.size)
    for name in first.waiting ?? [] { group.append(name.pending, index: name.index, size: name.size) }
    firstNames[file.index]?.waiting = nil
  }

  private mutating func hasLinks(_ area: StagingArea) -> Bool {
    if let known = support[area.inheritance.device] { return known }
    let (original, link): (BytePath, BytePath) = ("link-trial", "link-trial-2")
    defer { for key in [original, link] { area.discard(key) } }
    let made: Void? = try? {
      let staging = try area.folder()
      _ = try ignoring(.exists) { try staging.createFile(original, permissions: 0o600) }
      _ = try ignoring(.exists) { try staging.link(original, as: link, in: staging) }
    }()
    support[area.inheritance.device] = made != nil
    return made != nil
  }
}

extension Publisher {
  /// Notes where a file with further names has ended up.
  func notePlace(of pending: PendingEntry, _ outcome: Outcome) throws {
    guard let file = pending.linkedFile, outcome.status.isWhole, let name = outcome.name else { return }
    let folder = pending.destination.parent
    guard let status = try cursor.open(folder).status(of: name.raw), status.kind == .file else { return }
    file.place.withLock { $0 = (folder, name, status) }
  }

  /// Stages a link to `file` and names it like any other file, unless the name leads to that file already.
  func link(_ file: LinkedFile, at destination: EntryDestination, existing: ExistingCopies) throws -> Outcome
  {
    guard let first = file.place.withLock({ $0 }) else {
      return Outcome(.failed, reason: "it is a hard link to a file that did not arrive")
    }
    let ownName = existing.occupant?.name ?? destination.name
    if let found = try cursor.open(destination.parent).status(of: ownName.raw),
      found.identity == first.status.identity, found.nameCount > 1
    {
      return .identical(to: ownName, found)
    }
    let (area, key) = (destination.parent.area, destination.stagingKey())
    try cursor.open(first.folder).link(first.name.raw, as: key, in: area.folder())
    defer { area.discard(key) }
    guard let status = try area.folder().status(of: key),
      (status.kind, status.size, status.modified) == (.file, first.status.size, first.status.modified),
      status.identity == first.status.identity || !area.isNative
    else { return Outcome(.failed, reason: "the receiver's copy changed meanwhile; send it again") }
    return try name(StagedItem(key: key, area: area, status: status, existing: existing), at: destination)
  }
}
