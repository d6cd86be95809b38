/// Times for something that is repeated with pauses that double from one second.
struct Backoff: Sendable {
  private(set) var next: MulticastDNS.Instant
  private(set) var count: Int = 0
  private var pause: Duration = .seconds(1)

  init(startingAt start: MulticastDNS.Instant) { next = start }

  /// Whether it is time. If so, the next time is set.
  mutating func fire(at now: MulticastDNS.Instant) -> Bool {
    guard now >= next else { return false }
    next = now + pause
    count += 1
    pause = min(pause * 2, DiscoveryLimits.longestQueryInterval)
    return true
  }
}
