import Foundation
import NearbySystem
import Testing

@testable import Nearby

/// What a finished session must not leave alive.
private struct Remains {
  weak var driver: MeshDriver?
  weak var link: Link?
}

@Suite(.loopback) struct CrowdTests {
  /// Accepts each invitation into a session of its own, and echoes one message.
  fileprivate static func serve(_ host: TestPeer) async {
    await withDiscardingTaskGroup { group in
      for await invitation in host.advertiser.invitations {
        group.addTask {
          try? await withSession(host.local, options: SessionOptions(maximumPeers: 2)) { session in
            try await invitation.accept(into: session)
            try await session.send(session.messages.next().bytes)
          }
        }
      }
    }
  }

  fileprivate static func visit(
    _ host: TestPeer, as local: LocalPeer, inspect: (Session) throws -> Void = { _ in }
  )
    async throws
  {
    try await withSession(local, options: SessionOptions(maximumPeers: 2)) { session in
      try await session.invite(host.destination)
      try inspect(session)
      try await session.send([1, 2, 3])
      #expect(try await session.messages.next().bytes == [1, 2, 3])
    }
  }

  fileprivate static func count(_ folder: String) throws -> Int {
    try FileManager.default.contentsOfDirectory(atPath: "/proc/self/\(folder)").count
  }

  @Test func sixtyFourInvitersAtOnceAllSucceed() async throws {
    try await withPeers(1) { hosts in
      async let _ = Self.serve(hosts[0])
      try await withThrowingTaskGroup(of: Void.self) { group in
        for number in 0..<64 {
          group.addTask { try await Self.visit(hosts[0], as: LocalPeer(name: "\(number)")) }
        }
        try await group.waitForAll()
      }
    }
  }

  // These count descriptors, so each runs in a process of its own.

  @Test func anHonestPeerIsServedBesideAThousandSilentConnections() async throws {
    try await waitingForChild {
      await #expect(processExitsWith: .success) {
        raiseDescriptorLimit()
        try await withPeers(1) { hosts in
          async let _ = CrowdTests.serve(hosts[0])
          let before = try CrowdTests.count("fd")
          let address = hosts[0].destination.addresses[0].socketAddress!
          let silent = try (0..<1000).map { _ in try Socket.connecting(to: address) }
          try await CrowdTests.visit(hosts[0], as: LocalPeer(name: "honest"))
          // The visit's own sockets close a moment after it, and long before the silent ones are dropped.
          let (bound, deadline) = (
            before + silent.count + Limits.strangers + 2, ContinuousClock.now + Limits.goodbye
          )
          while try CrowdTests.count("fd") > bound, .now < deadline { await Task.yield() }
          #expect(try CrowdTests.count("fd") <= bound)
          withExtendedLifetime(silent) {}
        }
      }
    }
  }

  @Test func aThousandVisitsLeakNoDescriptorThreadOrTask() async throws {
    try await waitingForChild {
      await #expect(processExitsWith: .success) {
        let visitor = try LocalPeer(name: "visitor")
        var remains: [Remains] = []
        var counts: [(descriptors: Int, threads: Int)] = []
        for visits in [10, 1000] {
          try await withPeers(1) { hosts in
            async let _ = CrowdTests.serve(hosts[0])
            for _ in 0..<visits {
              try await CrowdTests.visit(hosts[0], as: visitor) {
                remains.append(Remains(driver: $0.driver, link: try $0.link(to: hosts[0].peer)))
              }
            }
          }
          // A handler that is still running holds its socket. This one runs after it.
          let turn = Promise<Void>()
          let socket = try Socket.bound(.udp, port: 0)
          let watch = try Poller.watch(socket.descriptor, for: .writable) { _ in turn.succeed(()) }
          try await turn.value
          counts.append((try CrowdTests.count("fd"), try CrowdTests.count("task")))
          watch.cancel()
        }
        #expect(counts[1].descriptors == counts[0].descriptors)
        #expect(counts[1].threads <= counts[0].threads + ProcessInfo.processInfo.activeProcessorCount + 2)
        // Every task of a session holds its driver or a link.
        #expect(remains.count { $0.driver != nil || $0.link != nil } == 0)
      }
    }
  }

  @Test func aFloodOfInvitationsIsCappedAndAnHonestOneGetsIn() async throws {
    try await withPair(connected: false) { honest, host in
      let flooder = try LocalPeer(name: "flooder")
      var flood: [(dialer: ScriptedPeer, invitation: Invitation)] = []
      var lastBeat = ContinuousClock.now
      for _ in 0..<Limits.invitations + 10 {
        // On a busy machine the flood takes longer than a link may be silent.
        if .now - lastBeat >= Limits.heartbeat {
          lastBeat = .now
          for (dialer, invitation) in flood where invitation.isOpen { try await dialer.send(.keepAlive) }
        }
        let dialer = try await ScriptedPeer(dialling: host.advertiser.port, as: flooder)
        try await dialer.greet()
        try await dialer.send(.invite(Invite(nonce: dialer.nonce)))
        flood.append((dialer, try await host.nextInvitation()))
      }
      try await honest.connect(to: host)
      for pushedOut in flood.prefix(10) { #expect(await pushedOut.invitation.ended() != nil) }
      let busy = Goodbye(try #require(try await flood[0].dialer.goodbye())).error(heardFrom: "host")
      #expect(busy.code == .declined && (busy.cause as? NearbyError)?.code == .limitExceeded)
      #expect(flood.count { $0.invitation.isOpen } <= Limits.invitations)
    }
  }

  @Test func aFloodFromOneHostPushesOutOnlyItsOwn() {
    var room = FairEvictionQueue<String>(capacity: 3)
    #expect(room.admit("honest", id: 0, from: [1]) == nil)
    let evicted = (1...5).map { room.admit("flood \($0)", id: $0, from: [2]) }
    #expect(evicted == [nil, nil, "flood 1", "flood 2", "flood 3"])
    #expect(room.remove(4) == "flood 4")
    #expect(room.elements == ["honest", "flood 5"])
  }
}
