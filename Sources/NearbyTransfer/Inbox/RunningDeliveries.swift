import NearbySystem

/// The deliveries that are under way in one inbox, so that they do not undo each other's work.
final class RunningDeliveries: Sendable {
  /// Whose a delivery is, and what it writes to.
  struct Claim {
    let owner: String
    let folder: RelativePath
    /// The top-level names under which it may leave or adopt partial files.
    let names: Set<FileName>
    let shield: Shield

    func overlaps(_ other: Claim) -> Bool {
      owner == other.owner && folder == other.folder && !names.isDisjoint(with: other.names)
    }
  }

  /// Held from the look at a file to its replacement or its confirmation.
  let replacing: Locked<Void> = Locked(())
  /// Held while a read-only folder is made writable.
  let unlocking: Locked<Void> = Locked(())

  private let claims: Monitor<[Claim]> = Monitor([])

  /// Registers a delivery, until `leave`.
  ///
  /// It first waits a while for the same sender's earlier delivery of the same names. That is most often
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

  func leave(_ shield: Shield) { claims.update { $0.removeAll { $0.shield === shield } } }

  func isShielded(_ file: FileStatus) -> Bool { claims.read { $0 }.contains { $0.shield.covers(file) } }
}
