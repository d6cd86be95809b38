import Nearby

/// The advertisements that a browser has heard, and who is behind each. It does no I/O and reads no clock.
struct Sightings: Sendable {
  private struct Entry {
    var token: UInt32
    var lastHeard: ContinuousClock.Instant
    /// What the last probe learnt, which stands while the next one runs.
    var found: DiscoveredPeer?
    /// Nil when the token has been probed, or is being.
    var nextProbe: ContinuousClock.Instant?
    var pause: Duration = BluetoothLimits.probeRetry.lowerBound
  }

  private var entries: [ChannelRoute: Entry] = [:]
  private var probing: Set<ChannelRoute> = []

  /// One for each peer, even if it is heard under several addresses.
  var peers: [DiscoveredPeer] {
    let newestFirst = entries.values.sorted { $0.lastHeard > $1.lastHeard }.compactMap(\.found)
    return Dictionary(grouping: newestFirst, by: \.peer).values.map { $0[0] }
  }

  var isProbing: Bool { !probing.isEmpty }

  mutating func hear(token: UInt32, along route: ChannelRoute, at now: ContinuousClock.Instant) {
    guard entries[route] != nil || entries.count < BluetoothLimits.sightings else { return }
    var entry = entries[route] ?? Entry(token: token, lastHeard: now, nextProbe: now)
    // A new token does not shorten the pause after a failure, or junk could keep the adapter dialling.
    if entry.token != token { entry.nextProbe = entry.nextProbe ?? now }
    (entry.token, entry.lastHeard) = (token, now)
    entries[route] = entry
  }

  mutating func forgetSilent(at now: ContinuousClock.Instant) {
    entries = entries.filter { now - $0.value.lastHeard < BluetoothLimits.presence }
  }

  /// The routes to probe now. Only one that was heard after its pause is dialled, as an absent device would hold
  /// its place for long.
  var due: [ChannelRoute] {
    let waiting = entries.filter { route, entry in
      !probing.contains(route) && entry.nextProbe.map { $0 <= entry.lastHeard } == true
    }
    return waiting.sorted { $0.value.pause < $1.value.pause }.prefix(BluetoothLimits.probes - probing.count)
      .map(\.key)
  }

  mutating func beginProbes() -> [ChannelRoute] {
    let routes = due
    for route in routes { entries[route]?.nextProbe = nil }
    probing.formUnion(routes)
    return routes
  }

  mutating func endProbe(
    along route: ChannelRoute, finding found: DiscoveredPeer?, at now: ContinuousClock.Instant
  ) {
    probing.remove(route)
    guard var entry = entries[route] else { return }
    entry.found = found
    if found == nil {
      entry.nextProbe = now + entry.pause
      entry.pause = min(entry.pause * 2, BluetoothLimits.probeRetry.upperBound)
    } else {
      entry.pause = BluetoothLimits.probeRetry.lowerBound
    }
    entries[route] = entry
  }
}
