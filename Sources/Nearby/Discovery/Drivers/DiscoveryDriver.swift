import NearbySystem

/// The part of an announcement or a browser that owns sockets and reads the clock.
protocol DiscoveryDriver: AnyObject {
  /// Does all that can be done now, and returns the times at which there will be more.
  func step(at now: ContinuousClock.Instant) -> [ContinuousClock.Instant?]

  /// Says goodbye and lets go of everything, within a short bound.
  func stop() async
}

/// Runs the driver that `make` returns, in a task of its own, for as long as `body` runs.
///
/// The driver outlasts a cancellation of `body`, which may still have use for it while it cleans up.
func withDriver<Result>(
  wokenBy waker: DriverWaker, _ make: @escaping @Sendable () -> any DiscoveryDriver,
  isolation: isolated (any Actor)? = #isolation, during body: () async throws -> Result
) async throws -> Result {
  let task = Task.detached {
    let driver = make()
    while !Task.isCancelled { await waker.wait(until: driver.step(at: .now)) }
    await driver.stop()
  }
  return try await running(body) {
    task.cancel()
    await task.value
  }
}

/// Wakes a driver from any thread. A wake-up is remembered until the driver next waits.
final class DriverWaker: Sendable {
  private let isWoken: Monitor<Bool> = Monitor(false)

  func wake() { isWoken.update { $0 = true } }

  /// Returns at a wake-up, at the earliest of `deadlines`, or when the task is cancelled.
  func wait(until deadlines: [ContinuousClock.Instant?]) async {
    let limit = deadlines.compactMap { $0 }.min().map { $0 - .now }
    _ = try? await withTimeout(limit) { try await self.isWoken.waitUntil { $0 } }
    isWoken.update { $0 = false }
  }
}
