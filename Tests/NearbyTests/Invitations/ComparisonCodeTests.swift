import NearbySystem
import Testing

@testable import Nearby

@Suite(.loopback) struct ComparisonCodeTests {
  @Test func anotherProtocolsCodeHasItsOwnLength() {
    #expect(ComparisonCode(5640, length: 4).description == "5640")
    #expect(ComparisonCode(7, length: 4).digits == "0007")
    #expect(ComparisonCode(123_456_789, length: 8).description == "2345 6789")
  }

  @Test func isSixDigits() {
    #expect(ComparisonCode(secret: [0, 0, 0, 0, 0, 0, 0, 42]).description == "000 042")
    #expect(ComparisonCode(secret: [UInt8](repeating: 0xFF, count: 8)).digits == "551615")
  }

  @Test func aRelayThatPassesEveryFrameOnStillMakesTheCodesDiffer() async throws {
    try await withPair(connected: false) { alice, bob in
      let (relay, scope) = (try LocalPeer(name: "relay"), TaskScope())
      let listener = try Listener(onFreeTCPPortFor: relay, scope: scope)
      try listener.start { near, _, hello in
        let far = try await Dialer(local: relay, destination: bob.destination, media: [.ip]).dial(
          saying: hello, within: Limits.greeting)
        defer { far.link.abort() }
        near.send(.hello(far.hello))
        far.link.send(.invite(try await near.receiveInvite()))
        _ = try await near.ending
      }
      let contact = Promise<Contact>()
      async let _ = alice.session.invite(Destination(addresses: [.loopback(listener.ports[0])])) {
        contact.succeed($0)
      }
      let invitation = try await bob.nextInvitation()
      #expect(invitation.peer.name == alice.peer.name && invitation.peer.id == relay.peer.id)
      #expect(try await contact.value.code != invitation.code)
      listener.stop()
      await scope.close()
    }
  }

  @Test func anExchangeAbandonedBeforeThePromptIsReported() async throws {
    struct WrongCode: Error {}
    try await withPair(connected: false) { alice, bob in
      let abandoned = bob.advertiser.abandonedExchanges
      await #expect(throws: WrongCode.self) {
        try await alice.session.invite(bob.destination, context: [1]) { _ in throw WrongCode() }
      }
      #expect(try await abandoned.next().peer == alice.peer)
      async let _ = alice.session.invite(bob.destination, context: [2])
      let invitation = try await bob.nextInvitation()
      #expect(invitation.context == [2])
    }
  }

  @Test func guessesPastTheBurstAreSlowed() async throws {
    try await withPeers(1) { hosts in
      let mallory = try LocalPeer(name: "mallory")
      let start = ContinuousClock.now
      for _ in 0..<Int(Limits.guessesPerHost.burst) + 2 {
        try await ScriptedPeer(dialling: hosts[0].advertiser.port, as: mallory).greet()
      }
      // A lower bound, which a slow machine cannot break.
      #expect(start.duration(to: .now) >= .seconds(1.9))
    }
  }

  @Test(arguments: [(hosts: 1, most: 76), (hosts: 250, most: 304)])
  func aMinuteAllowsFewGuesses(hosts: Int, most: Int) async throws {
    try await crunching {
      let start = ContinuousClock.now
      var throttle = GuessThrottle(now: start)
      let guesses = (0...3000).count {
        throttle.takeToken(for: [UInt8($0 % hosts)], now: start + .milliseconds(20 * $0))
      }
      #expect((most - 1...most).contains(guesses))
    }
  }

  @Test func honestDialersAreNotSlowedByThemselvesOrByOneGuesser() {
    let now = ContinuousClock.now
    var throttle = GuessThrottle(now: now)
    while throttle.takeToken(for: [6], now: now) {}
    let served = (0..<1000).count { _ in
      defer { throttle.returnToken(for: [1]) }
      return throttle.takeToken(for: [1], now: now)
    }
    #expect(served == 1000)
  }
}
