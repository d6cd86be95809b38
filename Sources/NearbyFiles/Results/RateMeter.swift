import NearbySystem

/// The rate at which a count has grown over the last few seconds.
struct RateMeter {
  /// Long enough for a steady figure, short enough to follow a change of link.
  private static let window: Duration = .seconds(3)

  var total: UInt64 = 0
  private var samples: Queue<(time: ContinuousClock.Instant, total: UInt64)> = Queue()

  mutating func rate(at now: ContinuousClock.Instant) -> Double {
    while samples.count > 1, let oldest = samples.first, now - oldest.time > Self.window {
      _ = samples.popFirst()
    }
    defer { samples.append((now, total)) }
    guard let oldest = samples.first, now > oldest.time else { return 0 }
    return Double(total &- oldest.total) / (now - oldest.time).seconds
  }
}
