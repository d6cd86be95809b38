import NearbySystem

/// A pending entry, with what its result needs to name it to the sender and to count it.
struct IndexedEntry: Sendable {
  let index: Int
  let size: UInt64
  let pending: PendingEntry

  var isBehindFolder: Bool {
    guard case .furtherName(let file, let existing) = pending.state else {
      return pending.stagedItem?.existing.isBehindFolder == true
    }
    return existing.isBehindFolder || file.isBehindFolder.withLock { $0 }
  }
}

/// Entries that will share a flush.
struct PendingGroup: Sendable {
  private(set) var entries: [IndexedEntry] = []
  /// How many of them hold a descriptor.
  private var openCount: Int = 0

  var isFull: Bool {
    entries.count >= InboxLimits.groupFiles || openCount >= InboxLimits.groupOpenFiles
  }

  /// Whether it had better end than begin another folder, whose staging its end would cut short.
  var isNearlyFull: Bool { entries.count >= InboxLimits.groupFiles * 3 / 4 }

  mutating func append(_ pending: PendingEntry, index: Int, size: UInt64 = 0) {
    if pending.stagedItem?.file != nil { openCount += 1 }
    entries.append(IndexedEntry(index: index, size: size, pending: pending))
  }

  /// The entries, whose staged folders take no more files from now on.
  func sealed() -> [IndexedEntry] {
    for case .stagedFolder(let folder) in entries.lazy.map(\.pending.state) { folder.seal() }
    return entries
  }
}

/// Takes groups from the receiving thread to the publisher: each when it is full or has waited for long enough,
/// even if the sender has fallen silent.
final class GroupQueue: Sendable {
  private struct State {
    /// The receiving thread's group, while that thread waits for the sender.
    var parked: PendingGroup = PendingGroup()
    var lastGroup: ContinuousClock.Instant = .now
    var isAlarmSet: Bool = false
  }

  private let groups: Mailbox<[IndexedEntry]> = Mailbox(capacity: InboxLimits.waitingGroups)
  private let alarms: Mailbox<Void> = Mailbox(capacity: 1)
  private let state: Locked<State> = Locked(State())

  /// Queues and empties `group`.
  func send(_ group: inout PendingGroup) async throws {
    try await groups.send(exchange(&group, with: PendingGroup()).sealed())
    state.withLock { $0.lastGroup = .now }
  }

  /// Runs `wait`, before or during which `group` is queued if its time comes.
  func holding<Value>(_ group: inout PendingGroup, during wait: () async throws -> Value) async throws
    -> Value
  {
    if !group.entries.isEmpty, .now - state.withLock({ $0.lastGroup }) >= InboxLimits.groupWait {
      try await send(&group)
    }
    guard !group.entries.isEmpty else { return try await wait() }
    state.withLock { state in
      swap(&state.parked, &group)
      if !exchange(&state.isAlarmSet, with: true) { alarms.offer(()) }
    }
    defer { state.withLock { swap(&$0.parked, &group) } }
    return try await wait()
  }

  /// Queues the parked group whenever its time has come, until it is cancelled.
  func keepTime() async throws {
    while try await alarms.next() != nil {
      repeat { try await Task.sleep(for: InboxLimits.groupWait) } while !releaseParked()
    }
  }

  /// Queues the last group if there is room, and ends the queue.
  func finish(with group: PendingGroup, throwing error: (any Error)?) {
    if !group.entries.isEmpty { groups.offer(group.sealed()) }
    groups.finish(throwing: error)
  }

  /// Groups that pile up during one flush share the next, so a slow disk gets fewer, larger flushes.
  func next() async throws -> [IndexedEntry]? {
    guard var group = try await groups.next() else { return nil }
    for _ in 0..<InboxLimits.waitingGroups { group += groups.poll() ?? [] }
    return group
  }

  /// Returns false when a group is parked and has to wait longer.
  private func releaseParked() -> Bool {
    state.withLock { state in
      if !state.parked.entries.isEmpty {
        guard .now - state.lastGroup >= InboxLimits.groupWait, groups.offer(state.parked.sealed()) else {
          return false
        }
        (state.parked, state.lastGroup) = (PendingGroup(), .now)
      }
      state.isAlarmSet = false
      return true
    }
  }
}
