import Nearby
import NearbySystem
import Testing

/// Links that begin on a slow medium, with a maker whose raised path is the loopback interface.
@Suite(.timeLimit(.minutes(3))) struct RaisedPathTests {
  private final class LoopbackMaker: PathMaker {
    let name = "raised"
    let refusal: String?
    let rounds = Locked(0)
    private let isUp = Locked(false)

    init(refusal: String? = nil) { self.refusal = refusal }

    func hasRaised(_ interface: String) -> Bool { interface == "lo" && isUp.withLock { $0 } }

    func raisePath(in round: PathRound) async throws -> String {
      rounds.withLock { $0 += 1 }
      round.send([round.isDialer ? 1 : 2])
      guard let heard = try await round.messages.next() else { return "nobody answers" }
      #expect(heard == [round.isDialer ? 2 : 1])
      if let refusal { return refusal }
      isUp.withLock { $0 = true }
      defer { isUp.withLock { $0 = false } }
      try await round.waitForLink()
      try await Task.sleep(for: TimeSpan.forever)
      return ""
    }
  }

  private final class End: Sendable {
    let maker: LoopbackMaker?
    let ways = Locked<[String?]>([])
    let advice = Promise<String>()

    init(_ maker: LoopbackMaker? = LoopbackMaker()) { self.maker = maker }

    func options(on memory: MemoryMedium, remaining: UInt64? = nil) -> SessionOptions {
      var (options, slow) = (SessionOptions(maximumPeers: 2), memory.medium)
      slow.pathMaker = maker
      (options.media, options.interfaces) = ([.ip, slow], ["none"])
      options.onMove = { [self, media = options.media] route in
        ways.withLock { $0.append(route.via(among: media)) }
      }
      options.onStayingSlow = { [self] text, rate in advice.succeed(rate > 1000 ? text : "no rate") }
      options.remainingBytes = { remaining }
      return options
    }
  }

  /// Alice streams `bytes` to Bob at 130 kB/s at most, until they have come or `stop` returns.
  private func stream(
    _ bytes: [UInt8], from alice: End, to bob: End, saysSize: Bool = true,
    until stop: @escaping @Sendable () async throws -> Void = { try await Task.sleep(for: TimeSpan.forever) }
  ) async throws -> [UInt8] {
    let (memory, local) = (MemoryMedium(pace: .milliseconds(5)), try LocalPeer(name: "bob"))
    var discovery = DiscoveryOptions()
    discovery.media = [memory.medium]
    return try await withAdvertiser(
      local, serviceType: ServiceType("test"), options: AdvertiserOptions(discovery: discovery)
    ) { advertiser in
      let options = alice.options(on: memory, remaining: saysSize ? UInt64(bytes.count) : nil)
      async let sent: Void = withSession(LocalPeer(name: "alice"), options: options) { session in
        let peer = try await session.invite(Destination(addresses: [memory.address(128)]))
        let stream = try await session.openStream(named: "bytes", to: peer)
        try await stream.write(bytes)
        stream.finish()
      }
      let received = try await withSession(local, options: bob.options(on: memory)) { session in
        try await #require(await advertiser.invitations.first { _ in true }).accept(into: session)
        let stream = try #require(await session.incomingStreams().first { _ in true })
        return try await cancelling(
          {
            var all: [UInt8] = []
            while let more = try? await stream.read() { all += more }
            return all
          }, when: stop)
      }
      try? await sent
      return received
    }
  }

  @Test(arguments: [true, false]) func muchMovesToARaisedPathWhichThenGoes(saysSize: Bool) async throws {
    let (alice, bob, bytes) = (End(), End(), [UInt8].random(count: 4_000_000))
    let received = try await stream(bytes, from: alice, to: bob, saysSize: saysSize)
    // Of a failed `==`, the difference would take minutes to work out.
    #expect(received.count == bytes.count && received.elementsEqual(bytes))
    for end in [alice, bob] {
      #expect(end.ways.withLock { $0 }.last == "raised")
      #expect(end.maker?.hasRaised("lo") == false && end.maker?.rounds.withLock { $0 } == 1)
    }
  }

  @Test func littleRaisesNothing() async throws {
    let (alice, bob, bytes) = (End(), End(), [UInt8].random(count: 400_000))
    #expect(try await stream(bytes, from: alice, to: bob) == bytes)
    #expect([alice, bob].allSatisfy { $0.maker?.rounds.withLock { $0 } == 0 && $0.ways.withLock(\.isEmpty) })
  }

  @Test func bothEndsLearnWhyALinkStaysSlow() async throws {
    let (alice, bob) = (End(LoopbackMaker(refusal: "a")), End(LoopbackMaker(refusal: "b")))
    _ = try await stream([UInt8](repeating: 1, count: 30_000_000), from: alice, to: bob) {
      _ = try await (alice.advice.value, bob.advice.value)
    }
    #expect(try await [alice.advice.value, bob.advice.value] == ["a", "b"])
  }

  @Test func aPeerWithNoMakerEndsTheRound() async throws {
    let alice = End()
    _ = try await stream([UInt8](repeating: 1, count: 30_000_000), from: alice, to: End(nil)) {
      _ = try await alice.advice.value
    }
    #expect(try await alice.advice.value == "nobody answers")
  }
}
