import Synchronization

/// A weak reference that any thread may read or set.
final class Weak<Value>: Sendable {
  private struct Slot: @unchecked Sendable {
    weak var object: AnyObject?
  }

  private let slot: Mutex<Slot> = Mutex(Slot())

  var value: Value? {
    get { slot.withLock { $0 }.object as? Value }
    set {
      let new = Slot(object: newValue.map { $0 as AnyObject })
      slot.withLock { $0 = new }
    }
  }
}

/// Work between a start call and a stop call. It also stops when its owner is dropped.
final class StoppableTask: Sendable {
  private let task: Mutex<Task<Void, Never>?> = Mutex(nil)

  deinit { stop() }

  /// Starts `work` unless it is running. A failure that no stop came before goes to `onFailure`.
  @discardableResult
  func start(
    _ work: @escaping @Sendable () async throws -> Void, onFailure: @escaping @MainActor (MCError) -> Void
  ) -> Task<Void, Never>? {
    task.withLock { task in
      task =
        task
        ?? Task { [weak self] in
          do { try await work() } catch {
            await unlessStopped { [self] in
              self?.stop()
              onFailure(MCError(wrapping: error))
            }
          }
        }
      return task
    }
  }

  func stop() { task.withLock { $0.take() }?.cancel() }
}

/// Calls a delegate on the main queue, unless the current task has been stopped by then.
@MainActor func unlessStopped(_ call: @MainActor () -> Void) {
  if !Task.isCancelled { call() }
}

extension Task where Failure == any Error {
  /// A task that any number of callers can await, for a value that only exists inside a scope yet to open.
  static func awaitingFirstValue() -> (Task, AsyncThrowingStream<Success, any Error>.Continuation) {
    let (values, continuation) = AsyncThrowingStream<Success, any Error>.makeStream()
    let task = Task {
      for try await value in values { return value }
      throw _Concurrency.CancellationError()
    }
    return (task, continuation)
  }
}
