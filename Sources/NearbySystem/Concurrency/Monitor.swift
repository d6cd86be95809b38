/// Locked state that tasks can wait on.
///
/// Every change wakes every waiter to look again, so it suits a handful of waiters. It is inlinable, as every
/// message and block passes through one.
@usableFromInline
package final class Monitor<State>: @unchecked Sendable {
  /// Its lock guards the state too.
  @usableFromInline let waiters: Locked<Waiters> = Locked(Waiters())
  @usableFromInline var state: State

  @inlinable package init(_ state: State) { self.state = state }

  /// Looks at the state and wakes nobody.
  @inlinable
  package func read<Result>(_ body: (State) throws -> Result) rethrows -> Result {
    try waiters.withLock { _ in try body(state) }
  }

  /// Changes the state, then wakes the waiters.
  @inlinable @discardableResult
  package func update<Result>(_ body: (inout State) throws -> Result) rethrows -> Result {
    var woken: [Waiters.Waiter] = []
    defer { for waiter in woken { waiter.resume() } }
    return try waiters.withLock { waiters in
      let result = try body(&state)
      woken = waiters.noteChange()
      return result
    }
  }

  /// Changes the state for a caller that holds another lock, and so must leave waking to a later `update`.
  @inlinable
  package func updateWithoutWaking(_ body: (inout State) -> Void) { waiters.withLock { _ in body(&state) } }

  /// Suspends until `attempt` returns a value or throws. Only a successful attempt may change the state.
  ///
  /// - Throws: `CancellationError` when the task is cancelled and would have to wait.
  @inlinable
  package func wait<Result>(for attempt: (inout State) throws -> Result?) async throws -> Result {
    while true {
      var (seen, woken): (UInt64, [Waiters.Waiter]) = (0, [])
      let result = try waiters.withLock { waiters in
        let result = try attempt(&state)
        seen = waiters.changes
        if result != nil { woken = waiters.noteChange() }
        return result
      }
      for waiter in woken { waiter.resume() }
      if let result { return result }
      try await waiters.change(after: seen)
    }
  }

  /// Suspends until `condition` holds.
  @inlinable
  package func waitUntil(_ condition: (State) throws -> Bool) async throws {
    try await wait { (state: inout State) -> Void? in try condition(state) ? () : nil }
  }
}
