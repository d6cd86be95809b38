import NearbySystem

/// One transfer's part of `.nearby-trash/TIME/PATH`, which is made at first use. All of it blocks.
final class Trash: Sendable {
  private let root: Folder
  /// Opens folders below TIME.
  private let cursor: Locked<FolderCursor?> = Locked(nil)

  /// `root` is the inbox.
  init(in root: Folder) { self.root = root }

  /// Moves a file, link or whole folder here, out of `folder`, which lies at `path` in the inbox.
  ///
  /// - Returns: The folder that holds it now.
  @discardableResult
  func take(_ name: FileName, from folder: Folder, at path: RelativePath) throws -> Folder {
    let place = try self.place(for: path)
    guard try folder.status(of: name.raw)?.kind == .folder else {
      try folder.move(name.raw, to: name.raw, in: place)
      return place
    }
    // A folder's own `..` changes with the move.
    try folder.openFolder(name.raw).whileWritable { try folder.move(name.raw, to: name.raw, in: place) }
    return place
  }

  /// Keeps a file or link that is about to be replaced. Where it can, it leaves the name in place, so that a crash
  /// leaves the old or the new under it.
  func keep(_ name: FileName, of folder: Folder, at path: RelativePath) throws {
    do {
      if !folder.keepsNamesApart || (try? folder.link(name.raw, as: name.raw, in: place(for: path))) == nil {
        try take(name, from: folder, at: path)
      }
    } catch let error as SystemError {
      throw EntryRefusal(outcome: .unstorable("what has its name cannot be moved to the trash: \(error)"))
    }
  }

  private func place(for path: RelativePath) throws -> Folder {
    try cursor.withLock { stored in
      var cursor = try stored ?? FolderCursor(root: begin())
      defer { stored = cursor }
      func make(_ names: [FileName]) throws -> Folder {
        let path = RelativePath(components: names)
        if let folder = try ignoring(.notFound, from: { try cursor.open(path) }) { return folder }
        try make(names.dropLast()).createFolder(names[names.count - 1].raw)
        return try cursor.open(path)
      }
      return try make(path.components)
    }
  }

  /// Makes a TIME of its own, so that nothing in the trash is ever replaced.
  private func begin() throws -> Folder {
    _ = try ignoring(.exists) { try root.createFolder(FileName.trashFolder, permissions: 0o700) }
    let trash = try root.openFolder(FileName.trashFolder)
    let now = Timestamp.now
    var counter = 1
    while case let name = TrashName.name(at: now, counter: counter),
      try ignoring(.exists, from: { try trash.createFolder(name, permissions: 0o700) }) == nil
    {
      counter += 1
    }
    return try trash.openFolder(TrashName.name(at: now, counter: counter))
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
