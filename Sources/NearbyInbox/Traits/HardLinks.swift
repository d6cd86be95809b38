import NearbyFiles
import NearbySystem

/// A file of a transfer that has further names among its entries.
final class LinkedFile: Sendable {
  /// Where the receiver holds it whole, once the publisher has seen to that.
  let place: Locked<(folder: TargetFolder, name: FileName, status: FileStatus)?> = Locked(nil)
  /// Whether it gets its name only when a mirror has removed a folder, so that the others have to wait too.
  let isWaiting: Locked<Bool> = Locked(false)
}

/// One run's files with several names. A name is only ever linked to an earlier entry that has arrived, so a sender
/// can reach nothing else by it. It blocks.
struct HardLinks {
  private struct FirstName {
    let file: LinkedFile = LinkedFile()
    let size: UInt64
    let folder: TargetFolder
    /// The further names that must wait for it. Nil once it has gone to the publisher.
    var waiting: [PendingEntry]? = []
    /// What had its name when it was announced.
    var found: FileStatus.Identity?
  }

  private var firstNames: [Int: FirstName] = [:]
  /// By device, whether its file system has hard links.
  private var support: [UInt64: Bool] = [:]

  /// Takes note of any file's entry.
  mutating func add(_ entry: Entry, in folder: TargetFolder) {
    guard entry.firstName == entry.index else { return }
    firstNames[entry.index] = FirstName(size: entry.size, folder: folder)
  }

  /// Takes note of what has any file's name.
  mutating func note(_ entry: Entry, found: FileStatus?) {
    if entry.firstName == entry.index { firstNames[entry.index]?.found = found?.identity }
  }

  /// For a further name, the file that has the first one now. A check names it if it leads to another.
  func firstFound(for entry: Entry) -> FileStatus.Identity? {
    guard let index = entry.firstName, index != entry.index, let first = firstNames[index],
      first.folder.area.isNative
    else { return nil }
    return first.found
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

  /// Adds a further name to `batch`, now or after its first. Returns false if it has to come as a file of its own.
  mutating func join(
    _ entry: Entry, as arrival: Arrival, survey: Survey, writer: InboxWriter, batch: inout BatchBuilder
  ) -> Bool {
    let destination = arrival.destination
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
    var pending = PendingEntry(arrival, .furtherName(first.file), size: entry.size)
    pending.survey = survey
    if first.waiting == nil { batch.add(pending) } else { firstNames[index]?.waiting?.append(pending) }
    return true
  }

  /// Adds any file to `batch`, and after it the names that have waited for it.
  mutating func hand(_ file: PendingEntry, to batch: inout BatchBuilder) {
    guard !firstNames.isEmpty, let first = firstNames[file.arrival.index] else { return batch.add(file) }
    var file = file
    file.linkedFile = first.file
    for name in [file] + (first.waiting ?? []) { batch.add(name) }
    firstNames[file.arrival.index]?.waiting = nil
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
