import NearbySystem

/// Keeps one kind of notification from flooding the screen.
final class ScreenQuota: Sendable {
  private let recent: Locked<[ContinuousClock.Instant]> = Locked([])
  private let standing: Monitor<[String]> = Monitor([])

  /// Whether one more may appear now. If so, it is counted.
  func takeTurn() -> Bool {
    recent.withLock { times in
      times.removeAll { $0.duration(to: .now) > DesktopLimits.period }
      guard times.count < DesktopLimits.burst else { return false }
      times.append(.now)
      return true
    }
  }

  /// Waits for a turn and for a place on the screen, which is held while `body` runs.
  func withPlace<Value>(for host: String, _ body: () async throws -> Value) async throws -> Value {
    try await standing.wait { (hosts: inout [String]) -> Void? in
      let hasRoom =
        hosts.count < DesktopLimits.standing && hosts.count { $0 == host } < DesktopLimits.standingPerHost
      return hasRoom ? hosts.append(host) : nil
    }
    defer { standing.update { if let index = $0.firstIndex(of: host) { $0.remove(at: index) } } }
    while !takeTurn() { try await Task.sleep(for: DesktopLimits.period / DesktopLimits.burst) }
    return try await body()
  }
}
