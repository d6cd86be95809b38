import NearbySystem

extension Receiver {
  /// Who can reach a receiver, by any protocol. It only ever narrows what the receiver's ``Options`` allow.
  public enum Visibility: String, CaseIterable, Sendable {
    /// Whoever the options let in.
    case everyone
    /// Strangers are declined.
    case trusted
    /// Every offer is declined, and the receiver is not announced.
    case off
  }

  /// What can be changed while a receiver runs.
  struct Openness: Sendable {
    var visibility: Visibility = .everyone
    /// How many callers of `expectingPairing` wait.
    var pairingWaiters: Int = 0

    var isOff: Bool { visibility == .off }

    /// Whether the request may come in at all, whatever else would let it.
    func welcomes(_ transfer: Transfer) -> Bool {
      switch visibility {
      case .everyone: true
      case .trusted: transfer.peer.isTrusted || (transfer.isPairing && pairingWaiters > 0)
      case .off: false
      }
    }
  }

  /// Who can reach it now. Narrowing it declines the offers that wait, and lets accepted transfers finish.
  public var visibility: Visibility {
    get { openness.read(\.visibility) }
    set { openness.update { $0.visibility = newValue } }
  }

  package var expectsPairing: Bool { openness.read { $0.pairingWaiters > 0 } }

  /// While `body` runs, a pairing is put to the askers even where strangers are declined.
  package func expectingPairing(while body: () async throws -> Void) async rethrows {
    openness.update { $0.pairingWaiters += 1 }
    defer { openness.update { $0.pairingWaiters -= 1 } }
    try await body()
  }
}

extension ReceivingContext {
  /// Whether a protocol should act as though no receiver were there.
  package var isOff: Bool { gate.openness.read(\.isOff) }

  /// Runs `announce` for each stretch of time in which senders should find the receiver, and cancels it at the
  /// stretch's end. Returns when the task is cancelled.
  package func whileVisible(_ announce: @escaping @Sendable () async -> Void) async {
    while options.isVisible, !Task.isCancelled {
      guard (try? await gate.openness.waitUntil { !$0.isOff }) != nil else { return }
      await withDiscardingTaskGroup { group in
        group.addTask(operation: announce)
        try? await gate.openness.waitUntil { $0.isOff }
        group.cancelAll()
      }
    }
  }
}
