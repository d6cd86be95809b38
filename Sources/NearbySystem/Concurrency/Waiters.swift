/// The tasks that wait for a monitor to change: the one place that parks continuations.
@usableFromInline
struct Waiters {
  @usableFromInline typealias Waiter = UnsafeContinuation<Void, Never>

  @usableFromInline private(set) var changes: UInt64 = 0
  fileprivate var parked: [Waiter] = []

  @usableFromInline init() {}

  /// Returns those to resume once the lock is released.
  @usableFromInline
  mutating func noteChange() -> [Waiter] {
    changes &+= 1
    return exchange(&parked, with: [])
  }
}

extension Locked<Waiters> {
  /// Suspends until there has been a change since `seen`, or throws if the task is cancelled already.
  @usableFromInline
  func change(after seen: UInt64) async throws {
    try Task.checkCancellation()
    await withTaskCancellationHandler {
      await withUnsafeContinuation { (waiter: Waiters.Waiter) in
        let isParked = withLock { waiters in
          if waiters.changes == seen { waiters.parked.append(waiter) }
          return waiters.changes == seen
        }
        if !isParked { waiter.resume() }
      }
    } onCancel: {
      // Counts as a change, so a cancellation that comes before the waiter is stored is not lost.
      for waiter in withLock({ $0.noteChange() }) { waiter.resume() }
    }
  }
}
