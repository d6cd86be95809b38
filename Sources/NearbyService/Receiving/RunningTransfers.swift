import NearbySystem

/// A receiver's accepted transfers, and its room for more. One that waits for a redial may hold no room.
final class RunningTransfers: Sendable {
  private struct State {
    var transfers: [Transfer.ID: Transfer] = [:]
    /// How many more may run.
    var room: Int
    var isShuttingDown: Bool = false
  }

  private let state: Locked<State>

  init(room: Int) { state = Locked(State(room: room)) }

  var hasRoom: Bool { state.withLock { $0.room > 0 } }
  var isShuttingDown: Bool { state.withLock { $0.isShuttingDown } }

  func takeRoom() -> Bool {
    state.withLock { state in
      defer { state.room = max(0, state.room - 1) }
      return state.room > 0
    }
  }

  func giveRoom() { state.withLock { $0.room += 1 } }

  func add(_ transfer: Transfer) { state.withLock { $0.transfers[transfer.id] = transfer } }

  func remove(_ transfer: Transfer) { state.withLock { $0.transfers[transfer.id] = nil } }

  func shutDown() {
    let transfers = state.withLock { state in
      state.isShuttingDown = true
      return state.transfers.values
    }
    for transfer in transfers { transfer.cancel() }
  }
}
