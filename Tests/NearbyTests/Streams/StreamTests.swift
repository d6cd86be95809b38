import NearbySystem
import Testing

@testable import Nearby

@Suite(.loopback) struct StreamTests {
  @Test(arguments: [0, 1, 16_376, 16_377, Limits.batchSize, Limits.batchSize + 1, 9_000_001])
  func carriesBytesBothWaysAtOnce(size: Int) async throws {
    try await withPair { alice, bob in
      let (near, far) = try await alice.openStream(to: bob)
      let (there, back) = (sampleBytes(size), sampleBytes(size, seed: 2))
      async let atFar = far.readToEnd()
      async let atNear = near.readToEnd()
      async let written: Void = far.write(back)
      try await near.write(there)
      near.finish()
      try await written
      far.finish()
      let arrived = try await (atFar == there, atNear == back)
      #expect(arrived == (true, true))
      #expect(far.name == "test" && far.peer == alice.peer)
    }
  }

  @Test(arguments: [(1, 0, false), (3, 0, true), (4, 1, true), (4, 3, false)])
  func aReaderIsBehindWhenMostOfTheWindowHasArrivedUnread(written: Int, onTheWay: Int, isBehind: Bool) {
    var credit = SendCredit(0)
    credit.grant(4 << 20)
    credit.spend(written << 20)
    #expect(credit.isMostlyUnread { onTheWay << 20 } == isBehind)
  }

  @Test func oneThatNobodyReadsHoldsUpNothingElse() async throws {
    try await withPair { alice, bob in
      let (stalled, unread) = try await alice.openStream(to: bob)
      try await stalled.write(sampleBytes(Limits.firstStreamWindow))
      let blocked: Void? = try await withTimeout(.milliseconds(100)) { try await stalled.write([1]) }
      #expect(blocked == nil)

      let (near, far) = try await alice.openStream(to: bob)
      async let received = far.readToEnd()
      try await near.write(sampleBytes(6 << 20))
      near.finish()
      #expect(try await received.count == 6 << 20)
      try await alice.session.send([7])
      #expect(try await bob.session.messages.next().bytes == [7])

      stalled.finish()
      #expect(try await unread.readToEnd().count == Limits.firstStreamWindow)
    }
  }

  @Test func manyRunAtOnce() async throws {
    try await withPair { alice, bob in
      try await withThrowingTaskGroup(of: Void.self) { group in
        for seed in 0..<50 {
          group.addTask {
            let stream = try await alice.session.openStream(named: "\(seed)", to: bob.peer)
            try await stream.write(sampleBytes(400_000, seed: seed))
            stream.finish()
          }
          group.addTask {
            let stream = try await bob.session.incomingStreams().next()
            let isWhole = try await stream.readToEnd() == sampleBytes(400_000, seed: Int(stream.name)!)
            #expect(isWhole)
          }
        }
        try await group.waitForAll()
      }
    }
  }

  @Test func channelsAreKeptApart() async throws {
    try await withPair { alice, bob in
      let first = try await alice.session.openStream(named: "one", to: bob.peer, channel: "library")
      let second = try await alice.session.openStream(named: "two", to: bob.peer)
      #expect(try await bob.session.incomingStreams().next().name == second.name)
      #expect(try await bob.session.incomingStreams(channel: "library").next().name == first.name)
    }
  }

  @Test func cancelNeedsNoCreditAndOvertakesNothing() async throws {
    try await withPair { alice, bob in
      let (near, far) = try await alice.openStream(to: bob)
      try await near.write(sampleBytes(Limits.firstStreamWindow))
      near.cancel(reason: NearbyError(.init(rawValue: "no_space"), "the disk is full"))
      await expectError(.cancelledByPeer) { try await far.write(sampleBytes(1 << 20)) }
      #expect(try await far.read(upTo: 1 << 20)?.count == Limits.firstStreamWindow)
      let cause = await expectError(.cancelledByPeer) { try await far.read() }?.cause as? NearbyError
      #expect(cause?.code.rawValue == "no_space" && cause?.message == "the disk is full")
      await expectError(.cancelled) { try await near.read() }
    }
  }

  @Test func aCancelledReadLosesNothing() async throws {
    try await withPair { alice, bob in
      let (near, far) = try await alice.openStream(to: bob)
      #expect(try await withTimeout(.milliseconds(10)) { try await far.read() } == nil)
      try await near.write([1, 2, 3])
      near.finish()
      #expect(try await far.readToEnd() == [1, 2, 3])
    }
  }

  @Test func anAbandonedStreamNeverLooksWhole() async throws {
    try await withPair { alice, bob in
      try await alice.session.openStream(named: "half", to: bob.peer).write([1])
      let far = try await bob.session.incomingStreams().next()
      await expectError(.cancelledByPeer) { try await far.readToEnd() }
    }
  }

  @Test func aScopeThatEndsDeliversWhatWasWritten() async throws {
    try await withPair(connected: false) { alice, bob in
      async let accepted: Void = bob.nextInvitation().accept(into: bob.session)
      let stream = try await withSession(alice.local) { session in
        let stream = try await session.openStream(named: "last words", to: session.invite(bob.destination))
        try await stream.write(sampleBytes(Limits.firstStreamWindow))
        return stream
      }
      try await accepted
      let far = try await bob.session.incomingStreams().next()
      #expect(try await far.read(upTo: 1 << 20)?.count == Limits.firstStreamWindow)
      await expectError(.peerLeft) { try await far.read() }
      await expectError(.cancelled) { try await stream.write([1]) }
    }
  }

  @Test func aLostLinkLeavesArrivedBytesReadable() async throws {
    try await withPair { alice, bob in
      let (near, far) = try await alice.openStream(to: bob)
      try await near.write([1, 2])
      _ = try await alice.session.ping(bob.peer)
      try alice.session.link(to: bob.peer).abort()
      #expect(try await far.read() == [1, 2])
      await expectError(.linkLost) { try await far.read() }
      await expectError(.linkLost) { try await near.write([3]) }
    }
  }

  @Test func goesOnUnderANewKey() async throws {
    try await withPair { alice, bob in
      let (near, far) = try await alice.openStream(to: bob)
      try await near.write([1])
      try alice.session.link(to: bob.peer).update { try $0.transport?.tls.replaceKey() }
      try await near.write([2])
      near.finish()
      #expect(try await far.readToEnd() == [1, 2])
    }
  }

  @Test func misuseThrows() async throws {
    try await withPair { alice, bob in
      let long = String(repeating: "x", count: 256)
      await expectError(.invalidArgument) { try await alice.session.openStream(named: long, to: bob.peer) }
      await expectError(.notConnected) { try await alice.session.openStream(named: "", to: alice.peer) }
      var streams: [ByteStream] = []
      for _ in 0..<Limits.streamsPerLink {
        streams.append(try await alice.session.openStream(named: "", to: bob.peer))
      }
      await expectError(.limitExceeded) { try await alice.session.openStream(named: "", to: bob.peer) }
      streams[0].cancel()
      let stream = try await alice.session.openStream(named: "", to: bob.peer)
      await expectError(.invalidArgument) { try await stream.read(upTo: 0) }
      stream.finish()
      await expectError(.invalidArgument) { try await stream.write([1]) }
      _ = try await alice.session.ping(bob.peer)
      withExtendedLifetime(streams) {}
    }
  }
}
