import NearbySystem

/// Connects to an advertiser only to ping it while `body` runs. Nobody is prompted, and nothing can be sent.
///
/// - Parameters:
///   - local: The peer that asks.
///   - destination: The advertiser.
///   - timeout: How long to try to reach it, at most 10 seconds.
///   - isolation: The actor on which `body` runs.
///   - body: Uses the probe.
/// - Returns: What `body` returns.
/// - Throws: ``NearbyError`` with the code `unreachable` or `identityMismatch`, and whatever `body` throws.
public func withProbe<Result>(
  _ local: LocalPeer, to destination: Destination, timeout: Duration = .seconds(10),
  isolation: isolated (any Actor)? = #isolation, _ body: (Probe) async throws -> Result
) async throws -> Result {
  try await withProbe(local, to: destination, over: [.ip], timeout: timeout, body)
}

/// The same over any of `media`.
package func withProbe<Result>(
  _ local: LocalPeer, to destination: Destination, over media: [Medium], timeout: Duration = .seconds(10),
  isolation: isolated (any Actor)? = #isolation, _ body: (Probe) async throws -> Result
) async throws -> Result {
  let greeted = try await Dialer(local: local, destination: destination, media: media)
    .dial(saying: Hello(from: local.peer, for: .probe), within: min(timeout, Limits.greeting))
  defer { greeted.link.dismiss(saying: Goodbye(.left)) }
  let isListed = !greeted.hello.features.contains(.unlisted)
  return try await body(
    Probe(peer: greeted.peer, info: greeted.hello.info, isListed: isListed, link: greeted.link))
}

/// A link to an advertiser that serves only to check who is there and how far away.
public struct Probe: Sendable {
  /// Who answered. Its ID is proven.
  public let peer: Peer
  /// Its discovery info, on a medium without IP.
  package let info: [String: String]
  /// False for an advertiser that is hidden.
  package let isListed: Bool
  fileprivate let link: Link

  /// The address that answered.
  public var address: PeerAddress { link.address }

  /// Measures one round trip.
  ///
  /// - Throws: ``NearbyError`` with the code `linkLost` or `peerLeft`.
  public func ping() async throws -> Duration { try await link.ping() }
}
