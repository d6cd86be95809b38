import NearbySystem

/// How far a link's traffic has come at one moment.
struct LinkProgress {
  /// The bytes that the link has written, and how many of them have reached the other machine.
  var written: Int64 = 0
  var delivered: Int64 = 0
  var receivedPackets: UInt32 = 0
  var acknowledgedPackets: UInt32 = 0

  /// The written bytes that are still on their way.
  var waitingCount: Int64 { written - delivered }

  /// At least this many bytes have reached the other machine, in order or not.
  func bytesSent(since earlier: LinkProgress) -> Int64 {
    max(
      delivered - earlier.delivered,
      Int64(acknowledgedPackets &- earlier.acknowledgedPackets) * Limits.smallPacketSize)
  }
}

/// A deadline that moving bytes put off, so that a slow link gets through and a trickle does not.
///
/// Each byte earns the time that it would take at `Limits.slowestRate`, and no more than `patience` can be
/// saved up.
struct ProgressDeadline {
  private let patience: Duration
  private var deadline: ContinuousClock.Instant

  init(patience: Duration, now: ContinuousClock.Instant) {
    // An instant cannot hold every duration.
    self.patience = min(patience, .seconds(Int32.max))
    deadline = now + self.patience
  }

  /// Counts the bytes that have moved since the last call.
  mutating func hasPassed(at now: ContinuousClock.Instant, after count: Int64) -> Bool {
    deadline = min(deadline + .seconds(count) / Limits.slowestRate, now + patience)
    return now >= deadline
  }
}

extension Link {
  /// Waits for `event` until `limit` after what has been written so far has reached the peer.
  ///
  /// `event` may be started several times, so it should only wait.
  ///
  /// - Returns: Nil when the time is over, or the bytes have stopped moving for `patience`. With no
  ///   patience, the time starts at once.
  func withTimeoutAfterDelivery<Value: Sendable>(
    _ limit: Duration?, stallingAtMost patience: Duration?,
    _ event: @escaping @Sendable () async throws -> Value
  ) async throws -> Value? {
    if limit != nil, let patience, let goal = update({ $0.transport?.writtenCount }), goal > Limits.promptSize
    {
      var deadline = ProgressDeadline(patience: patience, now: .now)
      var earlier: LinkProgress?
      while let progress = update({ $0.transport?.progress }), goal - progress.delivered > Limits.promptSize {
        if deadline.hasPassed(at: .now, after: progress.bytesSent(since: earlier ?? progress)) { return nil }
        earlier = progress
        if let value = try await withTimeout(Limits.deliveryCheck, event) { return value }
      }
    }
    return try await withTimeout(limit, event)
  }
}
