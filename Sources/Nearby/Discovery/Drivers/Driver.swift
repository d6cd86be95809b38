import NearbySystem

/// The part of an announcement or a browser that owns sockets and reads the clock.
protocol Driver: AnyObject {
  /// Does all that can be done now, and returns the times at which there will be more.
  func step(at now: ContinuousClock.Instant) -> [ContinuousClock.Instant?]

  /// Says goodbye and lets go of everything, within a short bound.
  func stop() async
}

/// Runs the driver that `make` returns, in a task of its own, for as long as `body` runs.
///
/// The driver outlasts a cancellation of `body`, which may still have use for it while it cleans up.
func withDriver<Result>(
  wokenBy bell: Doorbell, _ make: @escaping @Sendable () -> any Driver,
  isolation: isolated (any Actor)? = #isolation, during body: () async throws -> Result
) async throws -> Result {
  let task = Task.detached {
    let driver = make()
    while !Task.isCancelled { await bell.wait(until: driver.step(at: .now)) }
    await driver.stop()
  }
  return try await running(body) {
    task.cancel()
    await task.value
  }
}
