import Nearby
import NearbySystem

extension InboxWriter {
  /// Refuses an offer that cannot fit, even if all that lies under its names turns out to be reusable.
  func checkSpace(for offer: Offer, in folder: RelativePath) throws {
    var (cursor, area) = (FolderCursor(root: root), rootArea)
    var base: Folder? = root
    for depth in folder.components.indices {
      base = try? cursor.open(RelativePath(components: Array(folder.components[...depth])))
      guard let base else { break }
      area = try self.area(for: base, inside: area)
    }
    guard let free = area.root.freeSpace(), offer.dataByteCount > free else { return }
    var room = Room(
      bytes: free &+ area.adoptableBytes, needed: offer.dataByteCount, devices: [area.inheritance.device])
    if let base {
      let names =
        offer.otherNameCount > 0 ? (try? base.names()) ?? [] : Self.candidates(for: offer.names, in: base)
      for name in names { try addSize(of: name, in: base, to: &room, depth: 0) }
    }
    guard room.needed > room.bytes else { return }
    let lacking = (room.needed - room.bytes + 999_999) / 1_000_000
    throw inbox.error(.noSpace) { "no space in \($0): make at least \(lacking) MB more room, and send again" }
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
