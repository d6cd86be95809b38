import Nearby
import NearbySystem

/// Settles the race between a dial reaching its peer and the search giving that dial up.
///
/// Once a peer is admitted its user may be asked, so the dial must not be replaced by another.
final class ContactGate: Sendable {
  /// The peer has the right key but is another of its receivers.
  struct WrongPeer: Error {}

  private enum State { case dialling, admitted, closed }

  private let state: Locked<State> = Locked(.dialling)
  private let isWanted: @Sendable (Peer) -> Bool

  init(admitting isWanted: @escaping @Sendable (Peer) -> Bool) {
    self.isWanted = isWanted
  }

  var hasAdmitted: Bool { state.withLock { $0 == .admitted } }

  /// Call it with a peer that has proven its key, before telling that peer anything.
  func admit(_ peer: Peer) throws {
    guard isWanted(peer) else { throw WrongPeer() }
    guard settle(as: .admitted) else { throw CancellationError() }
  }

  /// Returns false if it is too late.
  func close() -> Bool { settle(as: .closed) }

  private func settle(as outcome: State) -> Bool {
    state.withLock { state in
      if state == .dialling { state = outcome }
      return state == outcome
    }
  }
}
