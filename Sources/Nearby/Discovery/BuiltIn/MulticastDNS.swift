import NearbySystem

/// The constants of RFC 6762.
enum MulticastDNS {
  typealias Instant = ContinuousClock.Instant

  static let port: UInt16 = 5353
  static let hopLimit: Int32 = 255

  static func group(_ family: SocketAddress.Family) -> SocketAddress {
    SocketAddress(host: family == .ipv4 ? "224.0.0.251" : "ff02::fb", port: port)!
  }

  /// The pause that keeps hosts which react to one event from all sending at once (§5.2, §6).
  static func jitter() -> Duration { .milliseconds(Int.random(in: 20...120)) }
}

/// A message that the responder or the querier wants sent on its interface.
enum OutgoingDNSMessage: Equatable, Sendable {
  /// To the group, from port 5353.
  case multicast(DNSMessage)
  /// To the group from a port of our own, to which responders reply at once (RFC 6762 §5.1).
  case oneShot(DNSMessage)
  /// To the asker of a one-shot query.
  case reply(DNSMessage, to: SocketAddress)
}

/// A message that arrived on an interface.
struct IncomingDNSMessage: Sendable {
  let message: DNSMessage
  let source: SocketAddress
  /// Whether it came to the port of our one-shot queries, and not to the group.
  var isOneShotReply: Bool = false
}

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
