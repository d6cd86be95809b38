import NearbySystem

/// The one timer of all links. It exists only while there are links, and beats on the poller's thread,
/// so a program that keeps its tasks busy does not look dead.
enum Heartbeat {
  private struct State {
    var links: [LinkID: Link] = [:]
    var ticker: Ticker?
  }

  private static let state: Locked<State> = Locked(State())

  static func add(_ link: Link) throws {
    try state.withLock { state in
      state.ticker = try state.ticker ?? Ticker(every: Limits.heartbeat, handler: beat)
      state.links[link.id] = link
    }
  }

  static func remove(_ link: Link) {
    state.withLock { state in
      state.links[link.id] = nil
      if state.links.isEmpty { state.ticker = nil }
    }
  }

  @Sendable private static func beat() {
    let now = ContinuousClock.now
    for link in state.withLock({ Array($0.links.values) }) { link.update { $0.beat(now: now) } }
  }
}
