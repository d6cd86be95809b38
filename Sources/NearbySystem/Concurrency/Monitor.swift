/// Locked state that tasks can wait on: the one place that parks and resumes continuations.
///
/// Every change wakes every waiter to look again, so it suits a handful of waiters.
package final class Monitor<State>: Sendable {
  private struct Guarded {
    var state: State
    var changes: UInt64 = 0
    var waiters: [UnsafeContinuation<Void, Never>] = []

    mutating func noteChange() -> [UnsafeContinuation<Void, Never>] {
      changes &+= 1
      defer { waiters = [] }
      return waiters
    }
  }

  private let guarded: Locked<Guarded>

  package init(_ state: State) { guarded = Locked(Guarded(state: state)) }

  /// Looks at the state and wakes nobody.
  package func read<Result>(_ body: (State) throws -> Result) rethrows -> Result {
    try guarded.withLock { try body($0.state) }
  }

  /// Changes the state, then wakes the waiters.
  @discardableResult
  package func update<Result>(_ body: (inout State) throws -> Result) rethrows -> Result {
    let (result, waiters) = try guarded.withLock { (try body(&$0.state), $0.noteChange()) }
    for waiter in waiters { waiter.resume() }
    return result
  }

  /// Changes the state for a caller that holds another lock, and so must leave waking to a later `update`.
  package func updateWithoutWaking(_ body: (inout State) -> Void) { guarded.withLock { body(&$0.state) } }

  /// Suspends until `attempt` returns a value or throws. Only a successful attempt may change the state.
  ///
  /// - Throws: `CancellationError` when the task is cancelled and would have to wait.
  package func wait<Result>(for attempt: (inout State) throws -> Result?) async throws -> Result {
    while true {
      let (result, seen, waiters) = try guarded.withLock { guarded in
        let result = try attempt(&guarded.state)
        return (result, guarded.changes, result == nil ? [] : guarded.noteChange())
      }
      for waiter in waiters { waiter.resume() }
      if let result { return result }
      try Task.checkCancellation()
      await change(after: seen)
    }
  }

  /// Suspends until `condition` holds.
  package func waitUntil(_ condition: (State) throws -> Bool) async throws {
    try await wait { (state: inout State) -> Void? in try condition(state) ? () : nil }
  }

  private func change(after seen: UInt64) async {
    await withTaskCancellationHandler {
      await withUnsafeContinuation { (waiter: UnsafeContinuation<Void, Never>) in
        let isParked = guarded.withLock { guarded in
          if guarded.changes == seen { guarded.waiters.append(waiter) }
          return guarded.changes == seen
        }
        if !isParked { waiter.resume() }
      }
    } onCancel: {
      // Counts as a change, so a cancellation that comes before the waiter is stored is not lost.
      update { _ in }
    }
  }
}
