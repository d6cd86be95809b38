import Nearby
import NearbyService
import NearbySystem

/// A receiver's visibility, which may be set for a time.
final class ReceiverReach: Sendable {
  private struct Interval {
    let end: ContinuousClock.Instant
    let after: Receiver.Visibility
    let timer: Task<Void, Never>
  }

  let receiver: Receiver

  private let onChange: @Sendable () -> Void
  private let interval: Locked<Interval?> = Locked(nil)

  init(of receiver: Receiver, onChange: @escaping @Sendable () -> Void) {
    (self.receiver, self.onChange) = (receiver, onChange)
  }

  var secondsLeft: Double? { interval.withLock { $0.map { max(0, ($0.end - .now).seconds).rounded(.up) } } }

  /// After `time`, the last setting that had no time holds again.
  func set(_ visibility: Receiver.Visibility, for time: Duration?) {
    interval.withLock { interval in
      let lasting = interval?.after ?? receiver.visibility
      interval.take()?.timer.cancel()
      receiver.visibility = visibility
      guard let time, time < TimeSpan.forever else { return }
      let timer = Task {
        _ = try? await withTimeout(time) { try await Promise<Void>().value }
        self.endInterval()
      }
      interval = Interval(end: .now + time, after: lasting, timer: timer)
    }
    onChange()
  }

  private func endInterval() {
    interval.withLock { interval in
      if !Task.isCancelled, let ended = interval.take() { receiver.visibility = ended.after }
    }
    onChange()
  }
}
