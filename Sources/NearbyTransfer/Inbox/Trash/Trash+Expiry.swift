import NearbySystem

extension Trash {
  /// Deletes each TIME that is `lifetime` old, and the trash itself once it is empty. Other names are left alone.
  static func expire(in root: Folder, after lifetime: Duration, now: Timestamp) {
    guard let trash = try? root.openFolder(FileName.trashFolder), let mount = try? root.inheritance().mount
    else { return }
    var hasDeleted = false
    for name in (try? trash.names()) ?? [] {
      guard let time = TrashName.time(in: name), .seconds(now.seconds - time.seconds) > lifetime,
        // Another user could lead the deletion astray. Some file systems give everything the inbox's owner.
        let status = try? trash.status(of: name),
        status.isOwnedByThisUser || status.owner == (try? root.status().owner)
      else { continue }
      try? delete(name, in: trash, onMount: mount, depth: 0)
      hasDeleted = true
    }
    if hasDeleted { try? root.removeFolder(FileName.trashFolder) }
  }

  /// It follows no link, and enters no other mount.
  private static func delete(_ name: BytePath, in outer: Folder, onMount mount: UInt64, depth: Int) throws {
    guard let status = try outer.status(of: name), depth <= 2 * FileLimits.pathDepth, !Task.isCancelled
    else { return }
    guard status.kind == .folder else { return try outer.removeFile(name) }
    let folder = try outer.openFolder(name)
    guard try folder.inheritance().mount == mount else { return }
    if status.permissions & 0o700 != 0o700 { try folder.setPermissions(0o700) }
    for inner in try folder.names() { try? delete(inner, in: folder, onMount: mount, depth: depth + 1) }
    try outer.removeFolder(name)
  }
}
