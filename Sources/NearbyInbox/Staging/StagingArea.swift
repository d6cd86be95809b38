import NearbyFiles
import NearbySystem

/// One writer's folder of unfinished data: `.nearby-partial/v1-OWNER-RANDOM/KEY`, in the inbox or a folder below it.
///
/// - `OWNER` is the XXH3-128, in hexadecimal, of the sender's ID as text, and `RANDOM` tells its transfers apart.
/// - `KEY` is the XXH3-128 of a file's path below the inbox. With `/` after the path, it names an empty mark: the
///   transfer made that folder, and has yet to set its mode and time.
/// - `crate-N`, in place of `KEY`, is a `StagedFolder`, which is deleted and not resumed. In `crate-0`, names are
///   tried out.
///
/// The folder is held by `flock` while its writer runs. A later writer of the same owner adopts single files
/// from it by renaming them, so a partial has one user at a time. A partial is nothing but the start of
/// its file, and is verified before use: there is no other state that could be stale or damaged.
final class StagingArea: Sendable {
  /// The layout's version. Folders of any other are left alone.
  static let format: String = "v1-"

  private struct State {
    var own: (folder: Folder, name: BytePath)?
    /// The abandoned folder that holds each key.
    var adoptable: [BytePath: BytePath] = [:]
  }

  /// The room that this owner's abandoned files take.
  let adoptableBytes: UInt64

  let root: Folder
  let inheritance: Folder.Inheritance
  let wholeFlush: WholeFlush
  /// The permission bits that a file made here does not get.
  let withheldPermissions: UInt16
  /// The size of the largest file that this process may write.
  let sizeLimit: UInt64 = File.sizeLimit
  /// The folder in which names are tried out.
  let trials: Locked<Folder?> = Locked(nil)
  /// What `retimesOnRename` has found.
  let retimes: Locked<Bool?> = Locked(nil)

  private let prefix: String
  private let state: Locked<State>

  init(root: Folder, inheritance: Folder.Inheritance, owner: String) {
    let prefix = "\(Self.format)\(BytePath(NameDigest(Array(owner.utf8)).hexDigits))-"
    let abandoned = Leftovers.sweep(root, now: .now).abandoned.filter {
      $0.name.bytes.starts(with: prefix.utf8)
    }
    var state = State()
    for folder in abandoned.sorted(by: { $0.byteCount < $1.byteCount }) {
      for key in folder.files { state.adoptable[key] = folder.name }
    }
    self.root = root
    self.inheritance = inheritance
    wholeFlush = root.canBeListed ? root.wholeFlush : .unknown
    withheldPermissions = inheritance.withheldPermissions ?? currentUmask()
    self.prefix = prefix
    self.state = Locked(state)
    adoptableBytes = abandoned.reduce(0) { $0 &+ $1.byteCount }
  }

  /// The name of the partial for a path in the inbox; for a folder, of the mark that a transfer made it.
  static func key(for savedPath: RelativePath, isFolder: Bool = false) -> BytePath {
    var path = savedPath.bytes
    if isFolder { path.append(BytePath.separator) }
    return BytePath(NameDigest(path).hexDigits)
  }

  /// Whether it is on one of Linux's own file systems, which take any name, and whose inode numbers last.
  var isNative: Bool { wholeFlush != .unknown }

  /// The size up to which a file needs no trial.
  var safeFileSize: UInt64 { min(sizeLimit, InboxLimits.universalFileBytes) }

  /// The name of its own folder, by which a sender can tell that it sees this very place.
  func landmark() throws -> FileName? {
    _ = try folder()
    return state.withLock { $0.own }.map { FileName(checked: $0.name.bytes) }
  }

  var hasAdoptable: Bool { state.withLock { !$0.adoptable.isEmpty } }

  /// The writer's own folder, made at first use.
  func folder() throws -> Folder {
    try state.withLock { state in
      var attempts = 0
      while true {
        if let own = state.own { return own.folder }
        // Others remove these folders whenever they find them empty and unlocked.
        attempts += 1
        state.own = attempts < 100 ? try ignoring(.notFound, from: create) : try create()
      }
    }
  }

  /// Takes over an abandoned file, if there is one under `key` and it is safe to write to.
  func adopt(_ key: BytePath, from other: StagingArea? = nil) throws -> FileStatus? {
    let source = other ?? self
    guard let holder = source.state.withLock({ $0.adoptable.removeValue(forKey: key) }) else { return nil }
    let own = try folder()
    let moved: Void? = try ignoring(.notFound, .otherDevice) {
      try source.root.openFolder(FileName.partialFolder).openFolder(holder).move(key, over: key, in: own)
    }
    guard moved != nil, let status = try own.status(of: key) else { return nil }
    // With a second name it is a finished file: the receiver died between linking and unlinking it.
    guard status.kind == .file, status.nameCount == 1 else {
      discard(key)
      return nil
    }
    if status.permissions & 0o600 != 0o600 { try? own.setPermissions(of: key, to: 0o600) }
    return status
  }

  func discard(_ key: BytePath) { try? state.withLock { $0.own }?.folder.removeFile(key) }

  /// Deletes what this owner's ended transfers have left in the staging folder of `other`.
  func discardAbandoned(in other: Folder) {
    for abandoned in Leftovers.sweep(other, now: .now).abandoned
    where abandoned.name.bytes.starts(with: prefix.utf8) {
      let folder = try? other.openFolder(FileName.partialFolder).openFolder(abandoned.name)
      for key in abandoned.files { try? folder?.removeFile(key) }
    }
    _ = Leftovers.sweep(other, now: .now)
  }

  /// Unlocks the folder, and tidies away whatever is empty.
  func close(keepingFiles: Bool) {
    if let own = state.withLock({ $0.own.take() }) {
      if trials.withLock({ $0.take() }) != nil { try? own.folder.removeFolder(Self.trialFolder) }
      if !keepingFiles { for key in (try? own.folder.names()) ?? [] { try? own.folder.removeFile(key) } }
      own.folder.unlock()
    }
    _ = Leftovers.sweep(root, now: .now)
  }

  private func create() throws -> (Folder, BytePath) {
    let isNew = try ignoring(.exists) { try root.createFolder(FileName.partialFolder) } != nil
    let hidden = try root.openFolder(FileName.partialFolder)
    let name = BytePath(prefix + [UInt8].random(count: 8).hex)
    try hidden.createFolder(name, permissions: 0o700)
    // Whoever may write to a shared inbox must be able to stage in it, under the same rules. It comes second, as
    // it drops the set-group-ID bit for a user outside the group.
    if isNew, let shared = try? root.status().mode, shared & 0o022 != 0 {
      try? hidden.setPermissions(shared | 0o700)
    }
    let folder = try hidden.openFolder(name)
    guard (try? folder.tryLock()) != false, try hidden.status(of: name) != nil else {
      throw SystemError("mkdirat", .notFound)
    }
    return (folder, name)
  }
}
