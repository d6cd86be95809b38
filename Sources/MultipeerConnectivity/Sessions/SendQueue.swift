import Foundation

/// Takes bytes from synchronous callers, up to a bound, and sends them in order from a task.
///
/// Dropping it, like `finish`, lets what is queued go out.
final class SendQueue: Sendable {
  /// What the task shares with the callers. All of it is guarded by `changed`.
  private final class Level: @unchecked Sendable {
    let changed: NSCondition = NSCondition()
    var bytes: Int = 0
    var hasEnded: Bool = false

    func update(_ change: (Level) -> Void) {
      changed.withLock {
        change(self)
        changed.broadcast()
      }
    }
  }

  private let capacity: Int
  private let level: Level
  private let input: AsyncStream<[UInt8]>.Continuation
  private let task: Task<Void, Never>

  /// `onRoom` follows the send that takes a full queue below its bound. `onEnd` learns why sending stopped early.
  init(
    capacity: Int, send: @escaping @Sendable ([UInt8]) async throws -> Void,
    onRoom: @escaping @Sendable () -> Void = {},
    onEnd: @escaping @Sendable ((any Error)?) async -> Void = { _ in }
  ) {
    let (level, (pieces, input)) = (Level(), AsyncStream<[UInt8]>.makeStream())
    (self.capacity, self.level, self.input) = (capacity, level, input)
    task = Task {
      defer {
        input.finish()
        level.update { $0.hasEnded = true }
      }
      do {
        for await piece in pieces {
          try await send(piece)
          var wasFull = false
          level.update { level in
            wasFull = level.bytes >= capacity
            level.bytes -= piece.count + MultipeerLimits.overhead
          }
          if wasFull { onRoom() }
        }
        await onEnd(nil)
      } catch {
        await onEnd(error)
      }
    }
  }

  deinit { finish() }

  var hasRoom: Bool { level.changed.withLock { level.bytes < capacity } }

  var hasEnded: Bool { level.changed.withLock { level.hasEnded } }

  /// Blocks while the queue is full and still sending. Returns false at the deadline.
  func waitForRoom(until deadline: Date?) -> Bool {
    level.changed.withLock {
      while level.bytes >= capacity && !level.hasEnded {
        // On Linux, a wait until `distantFuture` traps.
        if deadline == nil { level.changed.wait() }
        if let deadline, !level.changed.wait(until: deadline) { return false }
      }
      return true
    }
  }

  func append(_ bytes: [UInt8]) {
    level.update { $0.bytes += bytes.count + MultipeerLimits.overhead }
    input.yield(bytes)
  }

  func finish() { input.finish() }

  /// Finishes the queues and waits, for a bounded time, until they have sent what they hold.
  static func flush(_ queues: [SendQueue]) async {
    for queue in queues { queue.finish() }
    let timer = Task {
      try await Task.sleep(for: MultipeerLimits.flush)
      for queue in queues { queue.task.cancel() }
    }
    for queue in queues { await queue.task.value }
    timer.cancel()
  }
}
