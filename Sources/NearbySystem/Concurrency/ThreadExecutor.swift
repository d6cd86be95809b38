import Glibc

/// Runs `body` on a thread of its own, where it may block in disk I/O between its suspensions.
///
/// The cooperative pool has one thread per core and does not grow, so nothing may block there.
/// Child tasks of `body` share the thread. It ends with `body`.
package func withOwnThread<Value: Sendable>(
  named name: String, _ body: () async throws -> Value
) async throws -> Value {
  let executor = ThreadExecutor()
  try startThread(named: name) { executor.run() }
  defer { executor.stop() }
  return try await withTaskExecutorPreference(executor, operation: body)
}

private final class ThreadExecutor: TaskExecutor, @unchecked Sendable {
  private struct State {
    var jobs: Queue<UnownedJob> = Queue()
    var isStopped: Bool = false
  }

  private let state: Locked<State> = Locked(State())
  /// Counts queued jobs, and the stop.
  private let work: UnsafeMutablePointer<sem_t> = .allocate(capacity: 1)

  init() { sem_init(work, 0, 0) }

  deinit {
    sem_destroy(work)
    work.deallocate()
  }

  func enqueue(_ job: consuming ExecutorJob) {
    let job = UnownedJob(job)
    // The job may finish, and release this executor, before `sem_post` returns.
    withExtendedLifetime(Unmanaged.passRetained(self).takeRetainedValue()) {
      let isQueued = state.withLock { state in
        if !state.isStopped { state.jobs.append(job) }
        return !state.isStopped
      }
      if isQueued { sem_post(work) } else { globalConcurrentExecutor.enqueue(job) }
    }
  }

  func run() {
    while true {
      while sem_wait(work) == -1 {}
      guard let job = state.withLock({ $0.jobs.popFirst() }) else { return }
      job.runSynchronously(on: asUnownedTaskExecutor())
    }
  }

  func stop() {
    state.withLock { $0.isStopped = true }
    sem_post(work)
  }
}
