import NearbySystem
import Testing

@testable import Nearby

/// A whole peer on loopback: a session, and an advertiser that is hidden so that nothing is multicast.
struct TestPeer: Sendable {
  let local: LocalPeer
  let session: Session
  let advertiser: Advertiser

  var peer: Peer { local.peer }

  var destination: Destination { advertiser.destination }

  /// Invites `other`, which accepts.
  func connect(to other: TestPeer) async throws {
    async let accepted: Void = other.nextInvitation().accept(into: other.session)
    try await session.invite(other.destination)
    try await accepted
  }

  func nextInvitation() async throws -> Invitation { try await advertiser.invitations.next() }

  /// Opens a stream to `other`, and returns both of its ends.
  func openStream(to other: TestPeer) async throws -> (ByteStream, ByteStream) {
    (
      try await session.openStream(named: "test", to: other.peer),
      try await other.session.incomingStreams().next()
    )
  }

  /// Waits until exactly `others` are connected.
  func waitUntilConnected(to others: [TestPeer]) async throws {
    let events = session.events
    let expected = others.map(\.peer).filter { $0 != peer }.sorted()
    while session.connectedPeers != expected { _ = try await events.next() }
  }
}

/// Runs `body` with one peer for each set of options. They are named `peer 0`, `peer 1` and so on.
func withPeers(
  _ options: [SessionOptions], made: [TestPeer] = [], _ body: ([TestPeer]) async throws -> Void
) async throws {
  guard made.count < options.count else { return try await body(made) }
  let local = try LocalPeer(name: "peer \(made.count)")
  try await withSession(local, options: options[made.count]) { session in
    try await withHiddenAdvertiser(local) { advertiser in
      try await withPeers(
        options, made: made + [TestPeer(local: local, session: session, advertiser: advertiser)], body)
    }
  }
}

func withPeers(_ count: Int, _ body: ([TestPeer]) async throws -> Void) async throws {
  try await withPeers(Array(repeating: SessionOptions(), count: count), body)
}

/// Runs `body` with two peers, whose sessions hold two.
func withPair(
  connected: Bool = true, options: SessionOptions = SessionOptions(maximumPeers: 2),
  _ body: (TestPeer, TestPeer) async throws -> Void
) async throws {
  try await withPeers([options, options]) { peers in
    if connected { try await peers[0].connect(to: peers[1]) }
    try await body(peers[0], peers[1])
  }
}

func withHiddenAdvertiser<Value>(_ local: LocalPeer, _ body: (Advertiser) async throws -> Value) async throws
  -> Value
{
  try await withAdvertiser(
    local, serviceType: ServiceType("test"), options: AdvertiserOptions(isVisible: false), body)
}

extension Advertiser {
  var destination: Destination { Destination(addresses: [.loopback(port)], id: localPeer.id) }
}

extension PeerAddress {
  static func loopback(_ port: UInt16) -> PeerAddress { PeerAddress(host: "127.0.0.1", port: port)! }
}
