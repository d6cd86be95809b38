import Nearby
import NearbySystem
import NearbyTransfer
import Testing

/// The whole stack over a medium that is not IP.
@Suite(.timeLimit(.minutes(3))) struct MediumTests {
  private let type = try! ServiceType("test")

  private func discovery(_ media: Medium...) -> DiscoveryOptions {
    var options = DiscoveryOptions()
    options.media = media
    return options
  }

  /// Alice finds Bob, and invites him.
  private func withPair(
    over memory: MemoryMedium, context: [UInt8] = [], timeout: Duration = .seconds(30),
    alice sending: @escaping @Sendable (Session, Peer) async throws -> Void,
    bob receiving: @escaping @Sendable (Session) async throws -> Void
  ) async throws {
    let (alice, bob) = (try LocalPeer(name: "alice"), try LocalPeer(name: "bob"))
    let discovery = discovery(memory.medium)
    var changed = SessionOptions(allowsUnreliableMessages: true)
    changed.media = [memory.medium]
    let options = changed
    try await withThrowingTaskGroup(of: Void.self) { group in
      group.addTask {
        try await withAdvertiser(bob, serviceType: type, options: AdvertiserOptions(discovery: discovery)) {
          advertiser in
          #expect(advertiser.port == 0)
          try await withSession(bob, options: options) { session in
            let invitation = try #require(await advertiser.invitations.first { _ in true })
            #expect(invitation.context == context && invitation.peer == alice.peer)
            try await invitation.accept(into: session)
            try await receiving(session)
          }
        }
      }
      group.addTask {
        let found = try await withBrowser(for: type, options: discovery) { browser in
          _ = await browser.events.first { _ in true }
          return try #require(browser.peers.first)
        }
        #expect(found.peer == bob.peer && found.addresses.map(\.description) == ["adapter (memory)"])
        try await withSession(alice, options: options) { session in
          try await sending(session, session.invite(found, context: context, timeout: timeout))
        }
      }
      while try await group.next() != nil {}
    }
  }

  private static func bytes(_ count: Int) -> [UInt8] { .random(count: count) }

  @Test func carriesAnInvitationMessagesAndAStream() async throws {
    let (large, memory) = (Self.bytes(600_000), MemoryMedium())
    try await withPair(over: memory, context: Self.bytes(5000)) { session, bob in
      try await session.send([1], delivery: .unreliable)
      try await session.send(large)
      let stream = try await session.openStream(named: "bytes", to: bob)
      try await stream.write(large)
      stream.finish()
      #expect(try await stream.read() == [2])
    } bob: { session in
      #expect(await session.messages.first { _ in true }?.bytes == [1])
      #expect(await session.messages.first { _ in true }?.bytes == large)
      let events = session.events
      let stream = try #require(await session.incomingStreams().first { _ in true })
      var all: [UInt8] = []
      while let more = try await stream.read() { all += more }
      #expect(all == large)
      try await stream.write([2])
      stream.finish()
      #expect(await events.first { $0.state == .notConnected }?.reason?.code == .peerLeft)
    }
    #expect(memory.byteCount.withLock { $0 } > 2 * large.count)
  }

  @Test func carriesATransfer() async throws {
    let (scratch, contents) = (try Scratch(), Self.bytes(700_000))
    try scratch.write("from/album/photo", contents)
    let (source, inbox) = (try await scratch.source("album"), try await scratch.inbox())
    try await withPair(over: MemoryMedium()) { session, bob in
      let summary = try await session.send(source, to: bob)
      #expect(summary.isComplete)
    } bob: { session in
      let request = try #require(await session.transferRequests.first { _ in true })
      #expect(try await request.save(into: inbox).isComplete)
    }
    #expect(try scratch.read("to/album/photo") == contents)
  }

  @Test(arguments: [false, true]) func carriesAMirrorThatIsSentOrFetched(isFetched: Bool) async throws {
    let scratch = try Scratch()
    for (path, text) in ["from/d/a": "new", "from/d/b": "b", "to/d/a": "old", "to/d/extra": "extra"] {
      try scratch.write(path, text)
    }
    var mirroring = OutgoingTransfer.Options()
    mirroring.intent = .mirror
    let (options, inbox) = (mirroring, try await scratch.inbox())
    let share = try await SharedTree([scratch.path("from")], options: Source.Options(), protecting: [])
    try await withPair(over: MemoryMedium()) { session, bob in
      if isFetched {
        let request = try ShareRequest(fetching: [RelativePath("from/d")], options: options)
        try await ShareStream(asking: request, of: bob, in: session).waitForTransfer(answering: request)
      }
      let request = try #require(await session.transferRequests.first { _ in true })
      #expect(try await request.save(into: inbox, allowing: [.mirror]).isComplete)
    } bob: { session in
      let alice = try #require(session.connectedPeers.first)
      var (source, options) = (try await scratch.source("d"), options)
      if isFetched {
        let stream = try #require(await ShareStream(from: alice, in: session))
        let request = try await stream.request()
        (source, options) = (try await share.source(of: request.paths), request.options(over: .init()))
        try await stream.announceTransfer(answering: request)
      }
      #expect(try await session.send(source, to: alice, options: options).count(of: .removed) == 1)
    }
    #expect(try scratch.tree("to/d") == ["a": "new", "b": "b"] && scratch.trashed() == ["old", "extra"])
  }

  @Test func aPeerThatTwoSourcesSeeIsOneEntry() async throws {
    let (bob, memory) = (try LocalPeer(name: "bob"), MemoryMedium())
    var both = discovery(.ip, memory.medium)
    (both.backEnd, both.interfaces) = (.builtIn, ["lo"])
    let type = try ServiceType("t\([UInt8].random(count: 6).hex)")
    try await withAdvertiser(
      bob, serviceType: type, info: ["k": "v"], options: AdvertiserOptions(discovery: both)
    ) { advertiser in
      try await withBrowser(for: type, options: both) { browser in
        func waitForMedia(_ wanted: Set<String>) async {
          _ = await browser.events.first { _ in
            Set(browser.peers.flatMap(\.addresses).map(\.medium)) == wanted
          }
        }
        await waitForMedia(["ip", "memory"])
        #expect(browser.peers.map(\.peer) == [bob.peer] && browser.peers.first?.info == ["k": "v"])
        #expect(browser.peers.first?.addresses.last?.medium == "memory")
        advertiser.setVisible(false)
        await waitForMedia([])
        #expect(browser.peers.isEmpty)
      }
    }
  }

  // At about 13 kB/s.

  @Test func aSlowInvitationOutlastsTheGreetingAndItsOwnTimeout() async throws {
    try await withPair(
      over: MemoryMedium(pace: .milliseconds(50)), context: Self.bytes(170_000), timeout: .seconds(6)
    ) { session, bob in
      #expect(session.connectedPeers == [bob])
      try await session.send([1])
    } bob: { session in
      #expect(await session.messages.first { _ in true }?.bytes == [1])
    }
  }

  @Test func leavingWaitsForASlowLinkToCarryWhatWasWritten() async throws {
    let message = Self.bytes(60_000)
    try await withPair(over: MemoryMedium(pace: .milliseconds(50))) { session, _ in
      try await session.send(message)
    } bob: { session in
      let received = try await withTimeout(.seconds(60)) { await session.messages.first { _ in true }?.bytes }
      #expect(received == message)
    }
  }
}
