import NearbySystem

/// Locked state that wakes a waiting task only once its condition holds. A `Monitor` wakes all at every change,
/// which for a member's five tasks would cost more than the pieces do.
final class SelectiveMonitor<State>: Sendable {
  private struct Waiter {
    let condition: @Sendable (State) -> Bool
    let wakeup: Promise<Void>
  }

  private let guarded: Locked<(state: State, waiters: [Waiter])>

  init(_ state: State) { guarded = Locked((state, [])) }

  func read<Value>(_ look: (State) -> Value) -> Value { guarded.withLock { look($0.state) } }

  @discardableResult
  func update<Value>(_ change: (inout State) throws -> Value) rethrows -> Value {
    var due: [Promise<Void>] = []
    defer { for wakeup in due { wakeup.succeed(()) } }
    return try guarded.withLock { guarded in
      defer { due = guarded.waiters.filter { $0.condition(guarded.state) }.map(\.wakeup) }
      return try change(&guarded.state)
    }
  }

  /// Returns once `condition` has held. It may have ceased to by then.
  func waitUntil(_ condition: @escaping @Sendable (State) -> Bool) async throws {
    let wakeup = Promise<Void>()
    let mustWait = guarded.withLock { guarded in
      guard !condition(guarded.state) else { return false }
      guarded.waiters.append(Waiter(condition: condition, wakeup: wakeup))
      return true
    }
    guard mustWait else { return }
    defer { guarded.withLock { $0.waiters.removeAll { $0.wakeup === wakeup } } }
    try await wakeup.value
  }
}
