import NearbyFiles
import NearbySystem

extension InboxWriter {
  /// Refuses an offer that cannot fit, even if all that lies under its names turns out to be reusable, and all that
  /// may give way to it does.
  func checkSpace() throws {
    let (offer, folder) = (reception.offer, reception.folder)
    var (cursor, facts) = (FolderCursor(root: root), TargetFolder.Facts(area: rootArea, trash: rootTrash))
    var base: Folder? = root
    for depth in folder.components.indices {
      let path = RelativePath(components: Array(folder.components[...depth]))
      base = try? cursor.open(path)
      guard let base else { break }
      (facts.area, facts.trash) = try places(for: base, at: path, inside: facts)
    }
    let area = facts.area
    guard let free = area.root.freeSpace(), offer.dataByteCount + InboxLimits.roomMargin > free else {
      return
    }
    self.room.withLock { $0.isShort = true }
    let yielding = givingWay(in: facts.trash) { _ in rules.replaces }.reduce(0) { $0 &+ $1.item.size }
    var room = Room(
      bytes: free &+ area.adoptableBytes &+ yielding, needed: offer.dataByteCount,
      devices: [area.inheritance.device])
    if let base {
      let names =
        offer.otherNameCount > 0 ? (try? base.names()) ?? [] : Self.candidates(for: offer.names, in: base)
      for name in names { try addSize(of: name, in: base, to: &room, depth: 0) }
    }
    guard room.needed > room.bytes else { return }
    let (lacking, trash) = ((room.needed - room.bytes + 999_999) / 1_000_000, facts.trash.adviceOnRoom)
    throw NearbyError(.noSpace, in: inbox.folder) {
      "no space in \($0): make at least \(lacking) MB more room, and send again\(trash)"
    }
  }

  /// Has this sender's things in the trash give way to a file of which `held` bytes are staged, if it needs their room
  /// and that is enough. Returns whether it fits.
  @discardableResult
  func makeRoom(for arrival: Arrival, held: UInt64) -> Bool {
    let (target, size) = (arrival.destination.parent, min(arrival.size ?? 0, reception.offer.dataByteCount))
    let rest = size - min(size, held)
    guard let free = target.area.root.freeSpace(), rest + InboxLimits.roomMargin > free else { return true }
    let origin = location.appending(target.savedPath(of: arrival.destination.name).raw)
    var (chosen, freed): ([TrashIndex.Row], UInt64) = ([], free)
    for row in givingWay(in: target.facts.trash, isReplaced: { rules.replaces && $0 == origin })
    where freed < rest + InboxLimits.roomMargin {
      chosen.append(row)
      freed &+= row.item.size
    }
    guard freed >= rest, let record else { return freed >= rest }
    TrashKeeper(record, now: .now).delete(chosen)
    let notice =
      "to make room, the oldest of this sender's removed files were deleted from the trash before their time"
    if chosen.contains(where: \.item.isRemoved), room.withLock({ exchange(&$0.notice, with: notice) }) == nil
    {
      reporter.notice(notice)
    }
    return true
  }

  private func givingWay(in trash: Trash, isReplaced: (BytePath) -> Bool) -> [TrashIndex.Row] {
    guard let record, !rules.isBackup else { return [] }
    let holder = trash.path == .top ? location : location.appending(trash.path.raw)
    return TrashKeeper(record, now: .now).givingWay(
      to: reception.sender, near: holder, isReplaced: isReplaced)
  }

  private struct Room {
    var bytes: UInt64
    let needed: UInt64
    /// The disks whose free space is counted.
    var devices: Set<UInt64>
  }

  /// Each name and its numbered forms, as far as they exist.
  private static func candidates(for names: [FileName], in folder: Folder) -> [BytePath] {
    names.flatMap { name in
      Array((1...).lazy.map { name.numbered($0).raw }.prefix { (try? folder.status(of: $0)) != nil })
    }
  }

  private func addSize(of name: BytePath, in folder: Folder, to room: inout Room, depth: Int) throws {
    guard room.bytes < room.needed, let status = try? folder.status(of: name), !protected.contains(status)
    else { return }
    if status.kind == .file { room.bytes += min(status.size, room.needed) }
    guard status.kind == .folder, depth < FileLimits.pathDepth, let inner = try? folder.openFolder(name)
    else { return }
    try Task.checkCancellation()
    if room.devices.insert(status.identity.device).inserted {
      room.bytes += min(inner.freeSpace() ?? .max, room.needed)
    }
    for name in (try? inner.names()) ?? [] { try addSize(of: name, in: inner, to: &room, depth: depth + 1) }
  }
}
