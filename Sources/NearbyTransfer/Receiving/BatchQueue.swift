import NearbySystem

/// Takes batches from the receiving thread to the publishing one: each when it is full or has waited for long enough,
/// even if the sender has fallen silent.
final class BatchQueue: Sendable {
  private struct State {
    /// The receiving thread's intake, while that thread waits for the sender.
    var parked: (any Intake)?
    /// What was taken from it, and found no room.
    var unqueued: Batch = Batch()
    var lastBatch: ContinuousClock.Instant = .now
    var isAlarmSet: Bool = false

    mutating func take(from intake: any Intake) -> Batch {
      unqueued.append(intake.takeBatch())
      return exchange(&unqueued, with: Batch())
    }
  }

  private let batches: Mailbox<Batch> = Mailbox(capacity: TransferLimits.waitingBatches)
  private let alarms: Mailbox<Void> = Mailbox(capacity: 1)
  private let state: Locked<State> = Locked(State())

  func send(from intake: any Intake) async throws {
    try await batches.send(state.withLock { $0.take(from: intake) })
    state.withLock { $0.lastBatch = .now }
  }

  /// Runs `wait`, before or during which the intake's batch is queued if its time comes.
  func parking<Value>(_ intake: any Intake, during wait: () async throws -> Value) async throws -> Value {
    let (isIdle, last) = state.withLock { (intake.backlog == .none && $0.unqueued.isEmpty, $0.lastBatch) }
    guard !isIdle, .now - last < TransferLimits.batchWait else {
      if !isIdle { try await send(from: intake) }
      return try await wait()
    }
    state.withLock { state in
      state.parked = intake
      if !exchange(&state.isAlarmSet, with: true) { alarms.offer(()) }
    }
    defer { state.withLock { $0.parked = nil } }
    return try await wait()
  }

  /// Queues the parked batch whenever its time has come. It ends only by being cancelled.
  func keepTime() async throws {
    while try await alarms.next() != nil {
      repeat { try await Task.sleep(for: TransferLimits.batchWait) } while !releaseParked()
    }
  }

  /// Queues the last batch if there is room, and ends the queue.
  func finish(with intake: any Intake) {
    batches.offer(state.withLock { $0.take(from: intake) })
    batches.finish()
  }

  /// Batches that pile up during one flush share the next, so a slow disk gets fewer, larger flushes.
  func next() async throws -> Batch? {
    guard var batch = try await batches.next() else { return nil }
    for _ in 0..<TransferLimits.waitingBatches { batch.append(batches.poll() ?? Batch()) }
    return batch
  }

  /// Returns false when a batch is parked and has to wait longer.
  private func releaseParked() -> Bool {
    state.withLock { state in
      if let intake = state.parked {
        guard .now - state.lastBatch >= TransferLimits.batchWait else { return false }
        let batch = state.take(from: intake)
        guard batches.offer(batch) else {
          state.unqueued = batch
          return false
        }
        (state.parked, state.lastBatch) = (nil, .now)
      }
      state.isAlarmSet = false
      return true
    }
  }
}
