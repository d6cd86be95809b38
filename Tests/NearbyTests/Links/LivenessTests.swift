import Testing

@testable import Nearby

@Suite struct LivenessTests {
  private let start: ContinuousClock.Instant = .now

  @Test func silenceIsNoticedWithinFifteenSeconds() {
    var liveness = Liveness(now: start)
    // The last byte came just after the beat at 0 s.
    liveness.heardCount = 1
    let verdicts = (1...7).map { liveness.beat(now: start + Limits.heartbeat * $0) }
    #expect(verdicts == Array(repeating: .sendKeepAlive, count: 6) + [.lost])
    #expect(Limits.heartbeat * 7 <= .seconds(15))
  }

  @Test func aBusyLinkSendsNoKeepAlives() {
    var liveness = Liveness(now: start)
    for beat in 1...100 {
      (liveness.heardCount, liveness.hasSpoken) = (1, true)
      #expect(liveness.beat(now: start + Limits.heartbeat * beat) == .well)
    }
  }

  @Test(arguments: [true, false])
  func afterSleepThePeerIsAskedAtOnceAndHasFourSeconds(answers: Bool) {
    var liveness = Liveness(now: start)
    liveness.heardCount = 1
    let waking = start + .seconds(8 * 3600)
    #expect(liveness.beat(now: waking) == .sendPing)
    liveness.heardCount = answers ? 1 : 0
    #expect(liveness.beat(now: waking + .seconds(2)) != .lost)
    #expect((liveness.beat(now: waking + .seconds(4)) == .lost) == !answers)
  }

  /// The first beat at which a link that hears nothing is lost.
  private func loss(sending: (Int64) -> LinkProgress) -> Int? {
    var liveness = Liveness(now: start)
    return (1...100).first { beat in
      liveness.progress = sending(Int64(beat))
      return liveness.beat(now: start + Limits.heartbeat * beat) == .lost
    }
  }

  @Test func aLongSendQueueThatDrainsShowsLifeUntilItStops() {
    #expect(loss { .init(written: 900_000, delivered: min($0, 50) * 16_000) } == 56)
  }

  @Test func packetsBehindALostOneShowLifeOnBothEndsButRepeatsDoNot() {
    #expect(loss { .init(written: 900_000, acknowledgedPackets: UInt32($0) * 10) } == nil)
    #expect(loss { .init(receivedPackets: UInt32($0) * 10) } == nil)
    #expect(loss { .init(receivedPackets: UInt32($0)) } == 6)
  }

  @Test func theKernelOfAStoppedPeerShowsNoLife() {
    #expect(loss { .init(written: $0 * 10_000, delivered: $0 * 10_000 - 500) } == 6)
  }
}
