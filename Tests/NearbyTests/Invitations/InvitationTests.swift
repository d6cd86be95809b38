import NearbySystem
import Testing

@testable import Nearby

@Suite(.loopback) struct InvitationTests {
  @Test func carriesAContextAndBothEndsSeeOneCode() async throws {
    try await withPair(connected: false) { alice, bob in
      let context = sampleBytes(Limits.contextSize)
      let contact = Promise<Contact>()
      let events = alice.session.events
      async let member = alice.session.invite(bob.destination, context: context, timeout: nil) {
        contact.succeed($0)
      }
      let invitation = try await bob.nextInvitation()
      let isWhole = invitation.context == context
      #expect(isWhole && invitation.timeout == nil && invitation.peer.name == "peer 0")
      #expect(try await contact.value.code == invitation.code)
      #expect(try await contact.value.address == bob.destination.addresses[0])
      try await invitation.accept(into: bob.session)
      #expect(try await member == bob.peer)
      #expect(await invitation.ended() == nil)
      #expect(try await [events.next().state, events.next().state] == [.connecting, .connected])
      #expect(alice.session.connectedPeers == [bob.peer] && bob.session.connectedPeers == [alice.peer])
      await expectError(.invalidArgument) { try await invitation.accept(into: bob.session) }
    }
  }

  @Test func aDeclineBringsItsReason() async throws {
    try await withPair(connected: false) { alice, bob in
      let events = alice.session.events
      async let declined: Void = bob.nextInvitation().decline(
        reason: NearbyError(.limitExceeded, "too large"))
      let error = await expectError(.declined) { try await alice.session.invite(bob.destination) }
      try await declined
      #expect(error?.message == "peer 1 declined: too large")
      #expect((error?.cause as? NearbyError)?.code == .limitExceeded)
      #expect(try await events.departure(of: bob.peer) == .declined)
      try await alice.connect(to: bob)
    }
  }

  @Test func timesOutOnBothEnds() async throws {
    try await withPair(connected: false) { alice, bob in
      async let error = expectError(.timedOut) {
        try await alice.session.invite(bob.destination, timeout: .seconds(3))
      }
      let invitation = try await bob.nextInvitation()
      #expect(invitation.timeout == .seconds(3))
      #expect(await invitation.ended()?.code == .timedOut)
      #expect(await error != nil)
    }
  }

  @Test func cancellingWithdrawsIt() async throws {
    try await withPair(connected: false) { alice, bob in
      let inviting = Task { try await alice.session.invite(bob.destination) }
      let invitation = try await bob.nextInvitation()
      inviting.cancel()
      await #expect(throws: CancellationError.self) { try await inviting.value }
      #expect(await invitation.ended()?.code == .withdrawn)
      await expectError(.withdrawn) { try await invitation.accept(into: bob.session) }
    }
  }

  @Test func anAdvertiserThatStopsDeclinesAndFreesItsPort() async throws {
    try await withPair(connected: false) { alice, bob in
      let (inviting, destination) = try await withHiddenAdvertiser(bob.local) { advertiser in
        let inviting = Task { try await alice.session.invite(advertiser.destination) }
        _ = try await advertiser.invitations.next()
        return (inviting, advertiser.destination)
      }
      await expectError(.declined) { try await inviting.value }
      // Another test may have taken the port since.
      let error = await #expect(throws: NearbyError.self) { try await alice.session.invite(destination) }
      #expect(error?.code == .unreachable || error?.code == .identityMismatch)
    }
  }

  @Test func aBusyPortIsAnErrorUnlessAnotherWillDo() async throws {
    try await withPeers(1) { peers in
      var options = AdvertiserOptions(port: peers[0].advertiser.port, isVisible: false)
      await expectError(.portInUse) {
        try await withAdvertiser(peers[0].local, serviceType: ServiceType("test"), options: options) { _ in }
      }
      options.fallsBackToFreePort = true
      let port = try await withAdvertiser(peers[0].local, serviceType: ServiceType("test"), options: options)
      { $0.port }
      #expect(port != options.port && port != 0)
    }
  }

  @Test func addressesAreRacedToTheRightIdentity() async throws {
    try await withPeers(3) { peers in
      let (alice, bob, other) = (peers[0], peers[1], peers[2])
      let mute = try Socket.bound(.tcp, port: 0)
      let wrong = [.loopback(mute.localAddress!.port)] + other.destination.addresses
      let answered = try await withProbe(
        alice.local, to: Destination(addresses: wrong + bob.destination.addresses, id: bob.peer.id)
      ) { $0.address }
      #expect(answered == bob.destination.addresses[0])
      await expectError(.identityMismatch) {
        try await alice.session.invite(Destination(addresses: other.destination.addresses, id: bob.peer.id))
      }
      await expectError(.unreachable) {
        try await withProbe(alice.local, to: Destination(addresses: [wrong[0]]), timeout: .milliseconds(50)) {
          _ in
        }
      }
      withExtendedLifetime(mute) {}
    }
  }

  @Test func aProbePingsAndPromptsNobody() async throws {
    try await withPair(connected: false) { alice, bob in
      try await withProbe(alice.local, to: bob.destination) { probe in
        #expect(probe.peer == bob.peer && probe.peer.name == "peer 1")
        let roundTrip = try await probe.ping()
        #expect(roundTrip > .zero)
      }
      async let _ = alice.session.invite(bob.destination, context: [1])
      let invitation = try await bob.nextInvitation()
      #expect(invitation.context == [1])
    }
  }

  @Test func connectionDataPinsTheIdentityHoweverItIsPasted() async throws {
    try await withPair(connected: false) { _, bob in
      let text = bob.advertiser.connectionData
      let destination = try Destination(connectionData: text)
      #expect(destination.id == bob.peer.id && destination.addresses.last == bob.destination.addresses[0])
      let mailed = "\u{FEFF} " + text.prefix(40).uppercased() + "\r\n" + text.dropFirst(40) + "\r\n"
      #expect(try Destination(connectionData: mailed) == destination)
      for broken in [
        "", "nearby1:", String(text.prefix(60)), String(text.dropFirst()), text + ",x", text + "@",
      ] {
        await expectError(.invalidArgument) { try Destination(connectionData: broken) }
      }
    }
  }

  @Test func badArgumentsThrow() async throws {
    try await withPair(connected: false) { alice, bob in
      let session = alice.session
      await expectError(.invalidArgument) { try await session.invite(bob.destination, timeout: .zero) }
      await expectError(.invalidArgument) {
        try await session.invite(bob.destination, context: sampleBytes(Limits.contextSize + 1))
      }
      await expectError(.invalidArgument) { try await session.invite(alice.destination) }
      await expectError(.unreachable) { try await session.invite(Destination(addresses: [])) }
      await expectError(.invalidArgument) {
        try await withSession(alice.local, options: SessionOptions(maximumPeers: 1)) { _ in }
      }
      async let _ = session.invite(bob.destination, timeout: .seconds(Int64.max))
      await expectError(.invalidArgument) { try await bob.nextInvitation().accept(into: session) }
    }
  }
}
