import NearbyFiles
import NearbySystem

/// A new TIME in a trash, with the folders below it, each as open as the one that it stands for. It blocks.
final class TrashTime {
  let name: BytePath
  /// Whether anything has been left in it.
  var isUsed: Bool = false

  private let holder: Folder
  private var cursor: FolderCursor
  private var originals: FolderCursor
  /// The folders that have changed since the last flush, unless they are too many.
  private var unflushed: [Folder]?
  private var lastPath: RelativePath?

  init(in holder: Folder) throws {
    let trash = try TrashFolder(making: holder).folder
    let now = Timestamp.now
    var counter = 1
    while try ignoring(
      .exists, from: { try trash.createFolder(TrashName.name(at: now, counter: counter), permissions: 0o700) }
    ) == nil {
      counter += 1
    }
    name = TrashName.name(at: now, counter: counter)
    let folder = try trash.openFolder(name)
    (self.holder, cursor, originals) = (holder, FolderCursor(root: folder), FolderCursor(root: holder))
    unflushed = [holder, trash, folder]
  }

  /// The folder for what lay at `path`. Nil if `name` is taken there, or the folder has been removed.
  func place(for name: FileName, in path: RelativePath) throws -> Folder? {
    let place = try make(path.components)
    guard try place.status().nameCount > 0, try place.status(of: name.raw) == nil else { return nil }
    if exchange(&lastPath, with: path) != path { try noteChange(of: place) }
    return place
  }

  func flush() throws {
    for folder in unflushed ?? [] { try folder.flushNames() }
    if unflushed == nil { try holder.flushFileSystem() }
    (unflushed, lastPath) = ([], nil)
  }

  func removeIfUnused() {
    if !isUsed { TrashFolder(in: holder)?.removeEmptyFolders(of: name) }
  }

  private func noteChange(of folder: Folder) throws {
    if unflushed?.count == InboxLimits.singleFlushes {
      if holder.wholeFlush == .unknown || !holder.canBeListed { try flush() } else { unflushed = nil }
    }
    unflushed?.append(folder)
  }

  private func make(_ names: [FileName]) throws -> Folder {
    let path = RelativePath(components: names)
    if let folder = try ignoring(.notFound, from: { try cursor.open(path) }) { return folder }
    let outer = try make(names.dropLast())
    try outer.whileWritable { try outer.createFolder(names[names.count - 1].raw, permissions: 0o700) }
    let folder = try cursor.open(path)
    try? Self.copyAccess(of: originals.open(path), to: folder)
    try noteChange(of: outer)
    return folder
  }

  /// Where a step fails, the folder stays its owner's alone.
  private static func copyAccess(of original: Folder, to folder: Folder) throws {
    let status = try original.status()
    if try folder.status().group != status.group { try folder.setGroup(status.group) }
    for name in [AccessList.attribute, AccessList.defaultAttribute] {
      let list = try original.attribute(name)
      if !list.isEmpty {
        try folder.setAttribute(name, to: list)
      } else if try !folder.attribute(name).isEmpty {
        try folder.removeAttribute(name)
      }
    }
    try folder.setPermissions(status.mode | 0o500)
  }
}
