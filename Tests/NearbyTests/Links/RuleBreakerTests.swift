import NearbySystem
import Testing

@testable import Nearby

@Suite(.loopback) struct RuleBreakerTests {
  private static func data(_ count: Int, on stream: UInt32, claiming length: Int? = nil) -> [UInt8] {
    ScriptedPeer.frame(kind: 17, number: stream, claiming: length, sampleBytes(count))
  }

  private static func open(_ stream: UInt32) -> [UInt8] {
    Frame.open(stream: stream, name: "", channel: "").encoded
  }

  private static let message: [UInt8] = ScriptedPeer.frame(kind: 33, [1, 0])

  private static let beforeConsent: [String: [UInt8]] = [
    "a stream": open(1),
    "data": data(1, on: 1),
    "a message": message,
    "its own acceptance": Frame.accept(SessionEndpoints()).encoded,
    "a confirmation": Frame.confirm.encoded,
    "an introduction": Frame.introduce([]).encoded,
    "a second invitation": Frame.invite(Invite()).encoded,
    "a huge ping": ScriptedPeer.frame(kind: 7, claiming: 0xFF_FFFF),
  ]

  private static let afterConsent: [String: [UInt8]] = [
    "data on no stream": data(1, on: 5),
    "data on stream 0": data(1, on: 0),
    "data past its credit": open(1) + data(0, on: 1, claiming: Limits.firstStreamWindow + 1),
    "data after the end": open(1) + Frame.finish(stream: 1).encoded + data(1, on: 1),
    "the other end's number": open(2),
    "a number twice": open(1) + open(1),
    "too many streams": (0...UInt32(Limits.streamsPerLink)).flatMap { open(2 * $0 + 1) },
    "messages past their credit": ScriptedPeer.frame(kind: 33, sampleBytes(Limits.messageWindow) + [0])
      + message,
    "a huge message": ScriptedPeer.frame(kind: 32, sampleBytes(100))
      + ScriptedPeer.frame(kind: 32, claiming: 0xFF_FFFF),
    "a message with no type": ScriptedPeer.frame(kind: 33, [9]),
    "a field that runs over": ScriptedPeer.frame(kind: 16, number: 1, [1, 200]),
    "a name that is not UTF-8": ScriptedPeer.frame(kind: 16, number: 1, [1, 1, 0xFF]),
    "a second hello": Frame.hello(Hello(name: "alice", instance: 1, purpose: .invitation, codeShare: []))
      .encoded,
  ]

  @Test(arguments: beforeConsent.keys.sorted())
  func isDisconnectedForSendingBeforeConsent(_ fault: String) async throws {
    try await withPeers(1) { hosts in
      let mallory = try await ScriptedPeer(dialling: hosts[0].advertiser.port)
      try await mallory.greet()
      try await mallory.send(.invite(Invite(nonce: mallory.nonce)))
      let invitation = try await hosts[0].nextInvitation()
      try await mallory.send(Self.beforeConsent[fault]!)
      #expect(try await mallory.goodbye() == .violation)
      #expect(await invitation.ended()?.code == .protocolViolation)
      await expectError(.protocolViolation) { try await invitation.accept(into: hosts[0].session) }
    }
  }

  @Test(arguments: afterConsent.keys.sorted())
  func isDisconnectedForBreakingARule(_ fault: String) async throws {
    try await withPeers(1) { hosts in
      let mallory = try await ScriptedPeer(dialling: hosts[0].advertiser.port)
      try await mallory.join(hosts[0])
      let events = hosts[0].session.events
      try await mallory.send(Self.afterConsent[fault]!)
      #expect(try await events.departure(of: mallory.local.peer) == .protocolViolation)
    }
  }

  @Test func isDisconnectedForAHugeContextBeforeItIsSent() async throws {
    try await withPeers(1) { hosts in
      let mallory = try await ScriptedPeer(dialling: hosts[0].advertiser.port)
      try await mallory.greet()
      try await mallory.send(ScriptedPeer.frame(kind: 2, claiming: 1 << 20))
      #expect(try await mallory.goodbye() == .violation)
    }
  }

  @Test func cannotChangeItsNonceAfterSeeingOurs() async throws {
    try await withPeers(1) { hosts in
      let abandoned = hosts[0].advertiser.abandonedExchanges
      let mallory = try await ScriptedPeer(dialling: hosts[0].advertiser.port)
      try await mallory.greet()
      try await mallory.send(.invite(Invite(nonce: CodeExchange.makeNonce())))
      #expect(try await mallory.goodbye() == .violation)
      #expect(try await abandoned.next().peer == mallory.local.peer)
    }
  }

  @Test func cannotTurnAProbeIntoAnInvitation() async throws {
    try await withPeers(1) { hosts in
      let mallory = try await ScriptedPeer(dialling: hosts[0].advertiser.port)
      try await mallory.send(.hello(Hello(from: mallory.local.peer, for: .probe)))
      try await mallory.receive(.hello)
      try await mallory.send(Frame.invite(Invite()).encoded + Self.message)
      #expect(try await mallory.goodbye() == .violation)
    }
  }

  @Test func cannotJoinByClaimingAMembersNameAndNumber() async throws {
    try await withPeers(2) { peers in
      try await peers[0].connect(to: peers[1])
      let mallory = try await ScriptedPeer(dialling: peers[0].session.driver.listener!.ports[0])
      try await mallory.send(.hello(Hello(from: peers[1].peer, for: .join)))
      #expect(try await mallory.goodbye() == .stranger)
      #expect(peers[0].session.connectedPeers == [peers[1].peer])
    }
  }

  @Test func isDisconnectedForProvokingRepliesThatItNeverReads() async throws {
    try await withPeers(1) { hosts in
      let mallory = try await ScriptedPeer(dialling: hosts[0].advertiser.port)
      try await mallory.join(hosts[0])
      let events = hosts[0].session.events
      let pings = [UInt8]([[UInt8]](repeating: Frame.ping(1).encoded, count: 4096).joined())
      while !Task.isCancelled, (try? await mallory.send(pings)) != nil {}
      #expect(try await events.departure(of: mallory.local.peer) == .protocolViolation)
    }
  }

  @Test func cannotFillASendersMemoryByGrantingCreditAndNotReading() async throws {
    try await withPeers(1) { hosts in
      let mallory = try await ScriptedPeer(dialling: hosts[0].advertiser.port)
      try await mallory.join(hosts[0])
      let link = try hosts[0].session.link(to: mallory.local.peer)
      let stream = try await hosts[0].session.openStream(named: "", to: mallory.local.peer)
      try await mallory.send(Frame.credit(stream: 2, .max).encoded + Frame.credit(stream: 2, .max).encoded)
      let chunk = sampleBytes(1 << 20)
      var written = 0
      while written < 256, try await withTimeout(.milliseconds(300), { try await stream.write(chunk) }) != nil
      { written += 1 }
      #expect(written < 64)
      #expect(link.update { $0.transport?.backlog ?? 0 } < 2 * Limits.batchSize)
    }
  }

  @Test func aPeerThatFallsSilentIsLost() async throws {
    try await withPair { alice, bob in
      try await withPeers(1) { hosts in
        let idle = try alice.session.link(to: bob.peer).id
        let mallory = try await ScriptedPeer(dialling: hosts[0].advertiser.port)
        try await mallory.join(hosts[0])
        #expect(try await hosts[0].session.events.departure(of: mallory.local.peer) == .linkLost)
        // As long a time has passed for these two, whose keep-alives held them together.
        _ = try await alice.session.ping(bob.peer)
        #expect(try alice.session.link(to: bob.peer).id == idle)
      }
    }
  }

  @Test func aLaterVersionWithUnknownFramesFieldsAndFeaturesStillWorks() async throws {
    func extended(_ frame: Frame) -> [UInt8] {
      let extras = ByteWriter {
        $0.field(AnyTag(rawValue: 15), number: 0xFFFF)
        $0.field(AnyTag(rawValue: 1000), text: "a field from the future")
      }
      let bytes = frame.encoded
      let number = bytes[4..<8].reduce(0) { $0 << 8 | UInt32($1) }
      return ScriptedPeer.frame(kind: 200, number: 9, sampleBytes(100_000))
        + ScriptedPeer.frame(kind: bytes[0], number: number, extras.bytes + bytes[8...] + extras.bytes)
    }
    try await withPeers(1) { hosts in
      let (host, future) = (hosts[0], try await ScriptedPeer(dialling: hosts[0].advertiser.port))
      try await future.send(extended(future.hello))
      try await future.receive(.hello)
      try await future.send(extended(.invite(Invite(nonce: future.nonce, context: [4]))))
      let invitation = try await host.nextInvitation()
      #expect(invitation.context == [4] && invitation.peer.name == "mallory")
      async let accepted: Void = invitation.accept(into: host.session)
      try await future.receive(.accept)
      try await future.confirm(with: host.peer)
      try await accepted

      let events = host.session.events
      try await future.send(extended(.open(stream: 1, name: "new", channel: "")) + Self.data(9, on: 1))
      try await future.send(extended(.finish(stream: 1)) + Self.message)
      #expect(try await host.session.incomingStreams().next().readToEnd() == sampleBytes(9))
      #expect(try await host.session.messages.next().bytes == [1])
      let unknownKind = ByteWriter { $0.field(AnyTag(rawValue: 3), number: 99) }
      try await future.send(ScriptedPeer.frame(kind: 5, unknownKind.bytes))
      #expect(try await events.departure(of: future.local.peer) == .peerLeft)
    }
  }
}

/// A tag that this version need not have a name for.
private struct AnyTag: RawRepresentable {
  let rawValue: UInt64
}
