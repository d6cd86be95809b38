import NearbyFiles
import NearbySystem

/// A `.nearby-trash` as it lies on the disk: plain files under TIMEs, and a `.gitignore`. It blocks.
///
/// Deleting follows no link, and enters no other mount.
struct TrashFolder {
  private static let ignoreFile: BytePath = ".gitignore"

  let folder: Folder
  private let holder: Folder

  /// Nil if there is none.
  init?(in holder: Folder) {
    guard let folder = try? holder.openFolder(FileName.trashFolder) else { return nil }
    (self.holder, self.folder) = (holder, folder)
  }

  init?(at holder: BytePath) {
    guard let folder = try? Folder.current.enterFolder(holder) else { return nil }
    self.init(in: folder)
  }

  init(making holder: Folder) throws {
    let isNew =
      try ignoring(.exists) { try holder.createFolder(FileName.trashFolder, permissions: 0o700) } != nil
    (self.holder, folder) = (holder, try holder.openFolder(FileName.trashFolder))
    // Whoever may replace files in a shared inbox needs its trash. Each TIME is its maker's alone.
    if isNew, let shared = try? holder.status().mode, shared & 0o022 != 0 {
      try? folder.setPermissions(shared | 0o700)
    }
    let ignoring = try? folder.createFile(Self.ignoreFile, permissions: 0o644)
    try? Array("*\n".utf8).withUnsafeBytes { try ignoring?.write($0, at: 0) }
  }

  /// The names in it. Nil when it cannot be listed.
  var times: [BytePath]? { try? folder.names().filter { $0 != Self.ignoreFile } }

  /// The room that its files take.
  var size: UInt64 { (times ?? []).reduce(0) { $0 &+ Self.size(of: $1, in: folder, depth: 0) } }

  /// Deletes each TIME whose name is `lifetime` old, but for those that the index has. Other names are left alone.
  func expireByName(after lifetime: Duration, now: Timestamp, besides indexed: Set<BytePath> = []) {
    for name in times ?? [] where !indexed.contains(name) {
      if let time = TrashName.time(in: name), .seconds(now.seconds - time.seconds) > lifetime {
        delete(time: name)
      }
    }
  }

  func delete(time: BytePath) {
    // Another user could lead the deletion astray. Some file systems give everything the inbox's owner.
    guard let status = try? folder.status(of: time),
      status.isOwnedByThisUser || status.owner == (try? holder.status().owner)
    else { return }
    try? delete(time, in: folder)
    removeIfEmpty()
  }

  /// Deletes what lies at `path` in a TIME, and the folders that this leaves empty.
  ///
  /// - Returns: False if it stays because it `isChanged`, as by a program that still had it open.
  func delete(_ path: RelativePath, inTime time: BytePath, unless isChanged: (FileStatus) -> Bool) -> Bool {
    let names = [time] + path.components.map(\.raw)
    var folders = [folder]
    for name in names.dropLast() {
      guard let inner = try? folders[folders.count - 1].openFolder(name) else { return true }
      folders.append(inner)
    }
    guard let outer = folders.last, let name = names.last, let status = try? outer.status(of: name) else {
      return true
    }
    guard !isChanged(status) else { return false }
    try? outer.whileWritable { try delete(name, in: outer) }
    for (outer, name) in zip(folders, names).reversed().dropFirst() {
      guard (try? outer.whileWritable { try outer.removeFolder(name) }) != nil else { return true }
    }
    removeIfEmpty()
    return true
  }

  func removeEmptyFolders(of time: BytePath) {
    func remove(_ name: BytePath, in outer: Folder) {
      guard let inner = try? outer.openFolder(name) else { return }
      for name in (try? inner.names()) ?? [] { remove(name, in: inner) }
      try? outer.whileWritable { try outer.removeFolder(name) }
    }
    remove(time, in: folder)
    removeIfEmpty()
  }

  private func removeIfEmpty() {
    // A folder's count of names shows most of the time, without a listing, that it holds others.
    guard (try? folder.status().nameCount) ?? 0 <= 2, times == [] else { return }
    try? folder.removeFile(Self.ignoreFile)
    try? holder.removeFolder(FileName.trashFolder)
  }

  private func delete(_ name: BytePath, in outer: Folder, depth: Int = 0) throws {
    guard let status = try outer.status(of: name), depth <= 2 * FileLimits.pathDepth, !Task.isCancelled else {
      return
    }
    guard status.kind == .folder else { return try outer.removeFile(name) }
    let inner = try outer.openFolder(name)
    guard try inner.inheritance().mount == folder.inheritance().mount else { return }
    if status.permissions & 0o700 != 0o700 { try inner.setPermissions(0o700) }
    for name in try inner.names() { try? delete(name, in: inner, depth: depth + 1) }
    try outer.removeFolder(name)
  }

  private static func size(of name: BytePath, in outer: Folder, depth: Int) -> UInt64 {
    guard let status = try? outer.status(of: name), depth <= 2 * FileLimits.pathDepth else { return 0 }
    guard status.kind == .folder, let inner = try? outer.openFolder(name) else { return status.dataSize }
    return ((try? inner.names()) ?? []).reduce(0) { $0 &+ size(of: $1, in: inner, depth: depth + 1) }
  }
}
