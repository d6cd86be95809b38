import Nearby
import NearbySystem

extension InboxWriter {
  /// Refuses an offer that cannot fit, even if all that lies under its names turns out to be reusable.
  func checkSpace(for offer: Offer, in folder: RelativePath) throws {
    guard let free = root.freeSpace(), offer.dataByteCount > free else { return }
    var room = free &+ staging.adoptableBytes
    var cursor = FolderCursor(root: root)
    if let base = try? cursor.open(folder) {
      let names =
        offer.otherNameCount > 0 ? (try? base.names()) ?? [] : Self.candidates(for: offer.names, in: base)
      for name in names {
        try Self.addSize(of: name, in: base, to: &room, upTo: offer.dataByteCount, depth: 0)
      }
    }
    guard offer.dataByteCount > room else { return }
    let lacking = (offer.dataByteCount - room + 999_999) / 1_000_000
    throw NearbyError(
      .noSpace, "no space in '\(inbox.folder)': make at least \(lacking) MB more room, and send again")
  }

  /// Each name and its numbered forms, as far as they exist.
  private static func candidates(for names: [FileName], in folder: Folder) -> [BytePath] {
    names.flatMap { name in
      Array((1...).lazy.map { name.numbered($0).raw }.prefix { (try? folder.status(of: $0)) != nil })
    }
  }

  private static func addSize(
    of name: BytePath, in folder: Folder, to total: inout UInt64, upTo enough: UInt64, depth: Int
  ) throws {
    guard total < enough, let status = try? folder.status(of: name) else { return }
    if status.kind == .file { total += min(status.size, enough) }
    guard status.kind == .folder, depth < TransferLimits.pathDepth, let inner = try? folder.openFolder(name)
    else {
      return
    }
    try Task.checkCancellation()
    for name in (try? inner.names()) ?? [] {
      try addSize(of: name, in: inner, to: &total, upTo: enough, depth: depth + 1)
    }
  }
}
