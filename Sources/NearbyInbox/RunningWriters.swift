import NearbyFiles
import NearbySystem

/// The writers that are under way in one inbox, so that they do not undo each other's work.
final class RunningWriters: Sendable {
  /// Whose a writer is, and what it writes to.
  struct Claim {
    let owner: String
    let folder: RelativePath
    /// The top-level names under which it may leave or adopt partial files.
    let names: Set<FileName>
    let confirmed: ConfirmedFiles

    func overlaps(_ other: Claim) -> Bool {
      owner == other.owner && folder == other.folder && !names.isDisjoint(with: other.names)
    }
  }

  /// Held from the look at a file to its replacement or its confirmation.
  let replacing: Locked<Void> = Locked(())
  /// Held while a read-only folder is made writable.
  let unlocking: Locked<Void> = Locked(())

  private let claims: Monitor<[Claim]> = Monitor([])

  /// Registers a writer, until `leave`.
  ///
  /// It first waits a while for the same sender's earlier writer of the same names. That is most often
  /// a broken transfer which is still closing, and holds the partial files that this one needs.
  func join(_ claim: Claim, onLongWait: () -> Void) async throws {
    @Sendable func enterAlone(_ claims: inout [Claim]) -> Bool? {
      guard !claims.contains(where: claim.overlaps) else { return nil }
      claims.append(claim)
      return true
    }
    func waitAlone(for limit: Duration) async throws -> Bool {
      try await withTimeout(limit) { try await self.claims.wait(for: enterAlone) } ?? false
    }
    if claims.update(enterAlone) == true { return }
    if try await waitAlone(for: .seconds(1)) { return }
    onLongWait()
    if try await waitAlone(for: InboxLimits.predecessorWait) { return }
    claims.update { $0.append(claim) }
  }

  func leave(_ confirmed: ConfirmedFiles) { claims.update { $0.removeAll { $0.confirmed === confirmed } } }

  func isConfirmed(_ file: FileStatus, as name: FileName, in target: TargetFolder) -> Bool {
    claims.read { $0 }.contains { $0.confirmed.contains(file, as: name, in: target) }
  }
}

/// The files that one transfer has confirmed. While it runs, nothing replaces them.
///
/// They are known by inode, since two paths may lead to one file, and by path where that is not enough: for a file
/// with several names, and on file systems whose numbers do not last.
final class ConfirmedFiles: Sendable {
  private let keys: Locked<Set<Int>> = Locked([])

  /// Adds files that are about to be named.
  func insert(_ items: [StagedItem]) {
    keys.withLock { $0.formUnion(items.lazy.map { Self.key(of: $0.status, in: $0.area) }) }
  }

  func insert(_ file: FileStatus, as name: FileName, in target: TargetFolder) {
    let isKnownByInode = target.area.isNative && file.nameCount == 1
    keys.withLock { keys in
      keys.insert(Self.key(of: file, in: target.area))
      if !isKnownByInode { keys.insert(target.pathHash(of: name)) }
    }
  }

  /// One that has several names needs `insert(name:in:)` too.
  func insert(onNativeDisk files: [FileStatus.Identity]) {
    keys.withLock { $0.formUnion(files.lazy.map(Self.key)) }
  }

  func insert(name: FileName, in target: TargetFolder) {
    keys.withLock { _ = $0.insert(target.pathHash(of: name)) }
  }

  func contains(_ file: FileStatus, as name: FileName, in target: TargetFolder) -> Bool {
    keys.withLock {
      $0.contains(target.pathHash(of: name))
        || (file.nameCount <= 1 && $0.contains(Self.key(of: file, in: target.area)))
    }
  }

  /// A FUSE file system may give many files one number.
  private static func key(of file: FileStatus, in area: StagingArea) -> Int {
    guard area.isNative else {
      return [file.identity.hashValue, file.size.hashValue, file.modified.hashValue].hashValue
    }
    return key(of: file.identity)
  }

  private static func key(of file: FileStatus.Identity) -> Int {
    Int(truncatingIfNeeded: file.inode ^ file.device.byteSwapped)
  }
}
