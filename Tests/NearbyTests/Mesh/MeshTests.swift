import NearbySystem
import Testing

@testable import Nearby

@Suite(.loopback) struct MeshTests {
  /// Each peer invites the next, and the mesh does the rest.
  fileprivate func formMesh(_ peers: [TestPeer]) async throws {
    for (member, newcomer) in zip(peers, peers.dropFirst()) { try await member.connect(to: newcomer) }
    for peer in peers { try await peer.waitUntilConnected(to: peers) }
  }

  @Test func thirtyTwoPeersEachGetEveryOthersMessagesInOrder() async throws {
    // A process of its own, which may hold both ends of 496 links.
    try await waitingForChild {
      await #expect(processExitsWith: .success) {
        raiseDescriptorLimit()
        try await withPeers(32) { peers in
          try await MeshTests().formMesh(peers)
          for number in UInt8(0)..<10 {
            for peer in peers { try await peer.session.send([number]) }
          }
          for peer in peers {
            var heard: [Peer: [UInt8]] = [:]
            for await message in peer.session.messages.prefix(31 * 10) {
              heard[message.peer, default: []] += message.bytes
            }
            #expect(heard.count == 31 && heard.values.allSatisfy { $0 == Array(0..<10) })
          }
        }
      }
    }
  }

  @Test func whenAllInviteEachOtherAtOnceNoMessageIsLost() async throws {
    try await withPeers(5) { peers in
      try await withThrowingTaskGroup(of: Void.self) { group in
        for peer in peers {
          for other in peers where other.peer != peer.peer {
            group.addTask { try await peer.nextInvitation().accept(into: peer.session) }
            group.addTask { try await peer.session.send([1], to: [peer.session.invite(other.destination)]) }
          }
        }
        try await group.waitForAll()
      }
      for peer in peers {
        let senders = await peer.session.messages.prefix(4).reduce(into: Set()) { $0.insert($1.peer) }
        #expect(senders.sorted() == peer.session.connectedPeers && senders.count == 4)
      }
    }
  }

  @Test func outlivesItsFounder() async throws {
    try await withPeers(4) { peers in
      try await formMesh(Array(peers[..<3]))
      let events = peers[1].session.events
      peers[0].session.leave()
      #expect(try await events.departure(of: peers[0].peer) == .peerLeft)
      try await peers[2].connect(to: peers[3])
      for peer in peers[1...] { try await peer.waitUntilConnected(to: Array(peers[1...])) }
      #expect(peers[0].session.connectedPeers.isEmpty)

      try await peers[0].connect(to: peers[3])
      for peer in peers { try await peer.waitUntilConnected(to: peers) }
    }
  }

  @Test func eachMemberMayRefuseANewcomer() async throws {
    let choosy = SessionOptions { $0.name != "peer 2" }
    try await withPeers([SessionOptions(), choosy, SessionOptions()]) { peers in
      let (atChoosy, atNewcomer) = (peers[1].session.events, peers[2].session.events)
      for other in peers[1...] { try await peers[0].connect(to: other) }
      #expect(try await atChoosy.departure(of: peers[2].peer) == .identityRefused)
      async let _ = peers[1].nextInvitation().accept(into: peers[1].session)
      await expectError(.identityRefused) { try await peers[2].session.invite(peers[1].destination) }
      #expect(try await atNewcomer.departure(of: peers[1].peer) == .identityRefused)
      for peer in peers[1...] { #expect(peer.session.connectedPeers == [peers[0].peer]) }
    }
  }

  @Test func aDroppedPeerStaysOutUntilItIsInvitedAgain() async throws {
    try await withPeers(3) { peers in
      try await formMesh(peers)
      let events = peers[2].session.events
      peers[0].session.drop(peers[2].peer)
      #expect(try await events.departure(of: peers[0].peer) == .dropped)
      #expect(peers[2].session.connectedPeers == [peers[1].peer])

      let dropped = try await ScriptedPeer(
        dialling: peers[0].session.driver.listener!.ports[0], as: peers[2].local)
      try await dropped.send(.hello(Hello(from: peers[2].peer, for: .join)))
      #expect(try await dropped.goodbye() == .dropped)
      try await formMesh([peers[0], peers[2], peers[1]])
    }
  }

  @Test func aFullSessionRefusesOnEitherEnd() async throws {
    try await withPeers([SessionOptions(maximumPeers: 2), SessionOptions(), SessionOptions()]) { peers in
      try await peers[0].connect(to: peers[1])
      async let refused = expectError(.sessionFull) {
        try await peers[0].nextInvitation().accept(into: peers[0].session)
      }
      await expectError(.sessionFull) { try await peers[2].session.invite(peers[0].destination) }
      #expect(await refused != nil)
      await expectError(.sessionFull) { try await peers[0].session.invite(peers[2].destination) }
    }
  }

  @Test func aCutLinkIsMended() async throws {
    try await withPair(options: SessionOptions(maximumPeers: 2, reconnectsPair: true)) { alice, bob in
      let events = bob.session.events
      try alice.session.link(to: bob.peer).abort()
      #expect(try await events.departure(of: alice.peer) == .linkLost)
      _ = try await events.next { $0.state == .connected }
      try await bob.session.send([1], to: [alice.peer])
      #expect(try await alice.session.messages.next().bytes == [1])
    }
  }

  @Test func suspendingTellsThePeersAndResumingRebuildsTheSession() async throws {
    try await withPeers(4) { peers in
      try await formMesh(Array(peers[..<3]))
      let events = peers[1].session.events
      let (near, far) = try await peers[0].openStream(to: peers[1])
      try peers[0].session.suspend()
      #expect(try await events.departure(of: peers[0].peer) == .suspended)
      for stream in [near, far] { await expectError(.linkLost) { try await stream.read() } }
      await expectError(.suspended) { try await peers[0].session.invite(peers[3].destination) }
      try await peers[1].connect(to: peers[3])
      #expect(peers[0].session.connectedPeers.isEmpty)
      peers[0].session.resume()
      for peer in peers { try await peer.waitUntilConnected(to: peers) }
    }
  }

  @Test func aSessionOfTwoOpensNoPort() async throws {
    try await withPair { alice, _ in
      #expect(alice.session.driver.listener == nil && alice.session.driver.datagrams == nil)
      await expectError(.unsupported) { try alice.session.suspend() }
    }
  }

  @Test func aSessionThatHasEndedOnlyThrows() async throws {
    try await withPeers(1) { peers in
      let session = try await withSession(LocalPeer(name: "gone")) { $0 }
      await expectError(.cancelled) { try await session.invite(peers[0].destination) }
      await expectError(.notConnected) { try await session.ping(peers[0].peer) }
      #expect(await session.events.contains { _ in true } == false)
      #expect(await session.messages.contains { _ in true } == false)
    }
  }
}
