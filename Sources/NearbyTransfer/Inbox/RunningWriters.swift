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
    if try await waitAlone(for: TransferLimits.predecessorWait) { return }
    claims.update { $0.append(claim) }
  }

  func leave(_ confirmed: ConfirmedFiles) { claims.update { $0.removeAll { $0.confirmed === confirmed } } }

  func isConfirmed(_ file: FileStatus) -> Bool { claims.read { $0 }.contains { $0.confirmed.contains(file) } }
}

/// The files that one transfer has confirmed, by inode. While it runs, nothing replaces them.
///
/// Inodes, not names, because a file system may fold two names into one.
package final class ConfirmedFiles: Sendable {
  private let inodes: Locked<Set<UInt64>> = Locked([])

  package init() {}

  func insert(_ files: [FileStatus]) { inodes.withLock { $0.formUnion(files.lazy.map(\.identity.inode)) } }

  func contains(_ file: FileStatus) -> Bool { inodes.withLock { $0.contains(file.identity.inode) } }
}
