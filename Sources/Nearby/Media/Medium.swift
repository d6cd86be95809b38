import NearbySystem

/// One means by which peers find and reach each other, such as the IP network or a radio.
///
/// Put it in `DiscoveryOptions.media` to be found, invited and to browse over it, and in
/// `SessionOptions.media` to dial over it.
package struct Medium: Hashable, Sendable {
  /// TCP and multicast DNS.
  package static let ip: Medium = Medium(
    name: "ip", transport: TCPTransport(), discovery: MulticastDNSSource())

  /// Tells media apart, and says to which of them a `PeerAddress` belongs.
  package let name: String
  let transport: any PipeTransport
  let discovery: any DiscoverySource
  /// Raises a faster path for a link that began without IP and has much to carry. The best medium's counts.
  package var pathMaker: (any PathMaker)?

  package init(name: String, transport: any PipeTransport, discovery: any DiscoverySource) {
    self.name = name
    self.transport = transport
    self.discovery = discovery
  }

  package static func == (left: Medium, right: Medium) -> Bool { left.name == right.name }

  package func hash(into hasher: inout Hasher) { hasher.combine(name) }
}

/// Makes a medium's pipes. Neither call may block.
package protocol PipeTransport: Sendable {
  /// Starts to connect. A failure may instead come from the pipe's first `send` or `receive`.
  func dial(_ address: PeerAddress) throws -> any BytePipe

  /// - Throws: `NearbyError`.
  func listen(as options: AdvertiserOptions) throws -> any PipeListener
}

/// Announces and finds peers on a medium. Each call runs until it is cancelled, and then cleans up briefly.
package protocol DiscoverySource: Sendable {
  /// Keeps others able to find the peer, most simply through `Announcement.follow`.
  func announce(_ announcement: Announcement) async

  /// Reports to `feed` who is there. A source that hears only addresses learns their keys with `withProbe`.
  func browse(into feed: Browser.Feed) async
}

/// Runs each of `sources` in a task of its own for as long as `body` runs.
///
/// They outlast a cancellation of `body`, which may still have use for them while it cleans up.
func withDiscovery<Result>(
  _ sources: [@Sendable () async -> Void], isolation: isolated (any Actor)? = #isolation,
  during body: () async throws -> Result
) async throws -> Result {
  let tasks = sources.map { source in Task.detached { await source() } }
  return try await running(body) {
    for task in tasks { task.cancel() }
    for task in tasks { await task.value }
  }
}
