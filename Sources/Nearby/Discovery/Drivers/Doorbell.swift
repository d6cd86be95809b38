import NearbySystem

/// Wakes a driver from any thread. A ring is remembered until the driver next waits.
final class Doorbell: Sendable {
  private let hasRung: Monitor<Bool> = Monitor(false)

  func ring() { hasRung.update { $0 = true } }

  /// Returns at a ring, at the earliest of `deadlines`, or when the task is cancelled.
  func wait(until deadlines: [ContinuousClock.Instant?]) async {
    let limit = deadlines.compactMap { $0 }.min().map { $0 - .now }
    _ = try? await withTimeout(limit) { try await self.hasRung.waitUntil { $0 } }
    hasRung.update { $0 = false }
  }
}
