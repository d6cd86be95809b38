import NearbySystem

extension TaskScope {
  /// Ends the tasks, but does not wait long for a desktop.
  func closeSoon() async {
    let closed = Promise<Void>()
    Task { closed.succeed(await close()) }
    await withoutCancellation {
      _ = try? await withTimeout(DesktopLimits.exitWait) { try await closed.value }
    }
  }
}
