/// Owns tasks that are started from callbacks, where a task group is out of reach.
package final class TaskScope: Sendable {
  private struct State {
    var tasks: [UInt64: Task<Void, Never>] = [:]
    var lastNumber: UInt64 = 0
    var isClosing: Bool = false
  }

  private let state: Locked<State> = Locked(State())

  package init() {}

  /// Starts `body`, already cancelled if the scope is closing.
  package func run(_ body: @escaping @Sendable () async -> Void) {
    let late = state.withLock { state in
      state.lastNumber += 1
      let task = Task { [number = state.lastNumber] in
        await body()
        self.state.withLock { $0.tasks[number] = nil }
      }
      state.tasks[state.lastNumber] = task
      return state.isClosing ? task : nil
    }
    late?.cancel()
  }

  /// Cancels every task and waits for all of them, also when the caller is cancelled.
  package func close() async {
    while true {
      let tasks = state.withLock { state in
        state.isClosing = true
        return Array(state.tasks.values)
      }
      if tasks.isEmpty { return }
      for task in tasks { task.cancel() }
      for task in tasks { await task.value }
    }
  }
}
