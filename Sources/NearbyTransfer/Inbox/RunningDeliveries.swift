import NearbySystem

/// The deliveries that are under way in one inbox, so that they do not undo each other's work.
final class RunningDeliveries: Sendable {
  /// Whose a delivery is, and what it writes to.
  struct Claim {
    let owner: String
    let folder: RelativePath
    let names: Set<FileName>

    func overlaps(_ other: Claim) -> Bool {
      owner == other.owner && folder == other.folder && !names.isDisjoint(with: other.names)
    }
  }

  private struct State {
    var claims: [Int: Claim] = [:]
    var savedInodes: [Int: Set<UInt64>] = [:]
    var lastTicket: Int = 0
  }

  private let state: Monitor<State> = Monitor(State())
  private let replacing: Locked<Void> = Locked(())

  /// Registers a delivery and returns its ticket.
  ///
  /// It first waits a while for the same sender's earlier delivery of the same names. That is most often
  /// a broken transfer which is still closing, and holds the partial files that this one needs.
  func join(_ claim: Claim) async throws -> Int {
    @Sendable func enter(_ state: inout State) -> Int {
      state.lastTicket += 1
      state.claims[state.lastTicket] = claim
      return state.lastTicket
    }
    @Sendable func enterAlone(_ state: inout State) -> Int? {
      state.claims.values.contains(where: claim.overlaps) ? nil : enter(&state)
    }
    if let ticket = state.update(enterAlone) { return ticket }
    let ticket = try await withTimeout(TransferLimits.predecessorWait) {
      try await self.state.wait(for: enterAlone)
    }
    return ticket ?? state.update(enter)
  }

  func leave(_ ticket: Int) {
    state.update { state in
      state.claims[ticket] = nil
      state.savedInodes[ticket] = nil
    }
  }

  /// Shields files from being overwritten until the delivery leaves. Call it before they get their names.
  func protect(_ inodes: [UInt64], for ticket: Int) {
    state.update { $0.savedInodes[ticket, default: []].formUnion(inodes) }
  }

  func isProtected(_ file: FileStatus) -> Bool {
    state.read { $0.savedInodes.values.contains { $0.contains(file.identity.inode) } }
  }

  /// Runs a check and a replacement with no other delivery's in between.
  func whileReplacing<Result>(_ body: () throws -> Result) rethrows -> Result {
    try replacing.withLock { _ in try body() }
  }
}
