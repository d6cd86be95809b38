import NearbyFiles
import NearbySystem

/// The unfinished data of transfers that are not running.
public struct Leftovers: Hashable, Sendable {
  /// Partial files that wait for their transfers to be resumed.
  public private(set) var fileCount: Int = 0
  /// The room that they take.
  public private(set) var byteCount: UInt64 = 0
  /// Partial files that were just deleted for their age.
  public private(set) var expiredFileCount: Int = 0

  /// The staging folder of a transfer that is not running.
  struct Abandoned {
    let name: BytePath
    let files: [BytePath]
    let byteCount: UInt64
  }

  /// Deletes expired and empty staging folders, and lists the others. What cannot be read is left alone.
  static func sweep(_ root: Folder, now: Timestamp) -> (leftovers: Leftovers, abandoned: [Abandoned]) {
    guard let hidden = try? root.openFolder(FileName.partialFolder) else { return (Leftovers(), []) }
    var leftovers = Leftovers()
    let names = ((try? hidden.names()) ?? []).filter { $0.bytes.starts(with: StagingArea.format.utf8) }
    let abandoned = names.compactMap { name -> Abandoned? in
      // Another user could plant a partial, and would own the file made from it. Some network file systems
      // give everything one owner, who is then the inbox's too.
      guard let status = try? hidden.status(of: name),
        status.isOwnedByThisUser || status.owner == (try? root.status().owner)
      else { return nil }
      return try? leftovers.inspect(name, in: hidden, now: now)
    }
    try? root.removeFolder(FileName.partialFolder)
    return (leftovers, abandoned)
  }

  private mutating func inspect(_ name: BytePath, in hidden: Folder, now: Timestamp) throws -> Abandoned? {
    let folder = try hidden.openFolder(name)
    // A file system without locks cannot say that the transfer runs.
    let isLocked = try? folder.tryLock(shared: true)
    guard isLocked != false else { return nil }
    defer { folder.unlock() }
    var files = try folder.names()
    if isLocked == true { files.removeAll { Self.removeStagedFolder($0, in: folder) } }
    let statuses = try files.compactMap { try folder.status(of: $0) }
    let partials = statuses.filter { $0.kind == .file && $0.size > 0 }
    let lastUse = statuses.map(\.changed.seconds).max() ?? .min
    guard lastUse > now.seconds - FileLimits.partialLifetimeDays * 86_400 else {
      for file in files { try folder.removeFile(file) }
      try hidden.removeFolder(name)
      expiredFileCount += partials.count
      return nil
    }
    let bytes = partials.reduce(0) { $0 &+ $1.dataSize }
    fileCount += partials.count
    byteCount &+= bytes
    return Abandoned(name: name, files: files, byteCount: bytes)
  }

  /// Returns whether `name` was a staged folder and is gone. Nothing is resumed from a moment's worth of small files.
  private static func removeStagedFolder(_ name: BytePath, in folder: Folder) -> Bool {
    guard name.bytes.starts(with: StagedFolder.prefix.utf8), let stagedFolder = try? folder.openFolder(name)
    else {
      return false
    }
    for file in (try? stagedFolder.names()) ?? [] { try? stagedFolder.removeFile(file) }
    return (try? folder.removeFolder(name)) != nil
  }
}
