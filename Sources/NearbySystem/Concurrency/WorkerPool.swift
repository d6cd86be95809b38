/// Threads that take blocking work off a busy one. They start as work comes, so an unused pool costs nothing.
///
/// It only ever makes work happen sooner: a job that no thread has begun is run by whoever needs its value.
package final class WorkerPool: Sendable {
  /// The most threads that it starts.
  package let size: Int

  private let name: String
  private let waiting: Mailbox<@Sendable () -> Void>
  private let threads: TaskScope = TaskScope()
  private let threadCount: Locked<Int> = Locked(0)

  fileprivate init(named name: String, size: Int) {
    (self.name, self.size) = (name, size)
    waiting = Mailbox(capacity: 2 * size)
  }

  /// Has `job` run on another thread, or here and now when those are behind. So few jobs ever wait.
  package func start<Value>(_ job: PoolJob<Value>) {
    guard waiting.offer({ job.run() }) else { return job.run() }
    let isThreadDue = threadCount.withLock { count in
      defer { count = min(count + 1, size) }
      return count < size
    }
    guard isThreadDue else { return }
    threads.run { [name, waiting] in
      try? await withOwnThread(named: name) { while let run = try await waiting.next() { run() } }
    }
  }

  /// Passes `transform`'s result for each run of `count` elements to `use`, in order. It blocks.
  package func map<Element, Value>(
    _ elements: [Element], inRunsOf count: Int, _ transform: @escaping (ArraySlice<Element>) throws -> Value,
    then use: (Value) throws -> Void
  ) throws {
    var jobs = Queue<PoolJob<Value>>()
    for first in stride(from: 0, to: elements.count, by: count) {
      let job = PoolJob { try transform(elements[first...].prefix(count)) }
      jobs.append(job)
      if first + count < elements.count { start(job) }
      if jobs.count > 4 * size, let oldest = jobs.popFirst() { try use(oldest.value) }
    }
    while let job = jobs.popFirst() { try use(job.value) }
  }

  fileprivate func close() async {
    waiting.finish()
    await threads.close()
  }
}

/// Lends `body` a pool of one thread for each core, up to `limit`. No job of it runs once this has returned.
package func withWorkerPool<Value>(
  named name: String, upTo limit: Int, _ body: (WorkerPool) async throws -> Value
) async throws -> Value {
  let pool = WorkerPool(named: name, size: min(limit, ResourceLimits.optionalThreads))
  do {
    let value = try await body(pool)
    await pool.close()
    return value
  } catch {
    await pool.close()
    throw error
  }
}

/// Blocking work that is done once, by a `WorkerPool` or by the first to ask for its value.
///
/// What the work uses is its alone from the job's start until the value has been taken.
package final class PoolJob<Value>: Sendable {
  private enum State {
    case due(() throws -> Value)
    case done(Result<Value, any Error>)
  }

  /// Locked while the work runs, which is how others wait for it.
  private let state: Locked<State>

  package init(_ work: @escaping () throws -> Value) { state = Locked(.due(work)) }

  /// It blocks.
  package var value: Value { get throws { try result.get() } }

  fileprivate func run() { _ = result }

  private var result: Result<Value, any Error> {
    state.withLock { state in
      switch state {
      case .done(let result): return result
      case .due(let work):
        let result = Result(catching: work)
        state = .done(result)
        return result
      }
    }
  }
}
