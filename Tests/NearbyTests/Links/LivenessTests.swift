import Testing

@testable import Nearby

@Suite struct LivenessTests {
  private let start: ContinuousClock.Instant = .now

  @Test func silenceIsNoticedWithinFifteenSeconds() {
    var liveness = Liveness(now: start)
    // The last byte came just after the beat at 0 s.
    liveness.hasHeard = true
    let verdicts = (1...7).map { liveness.beat(now: start + Limits.heartbeat * $0) }
    #expect(verdicts == Array(repeating: .sendKeepAlive, count: 6) + [.lost])
    #expect(Limits.heartbeat * 7 <= .seconds(15))
  }

  @Test func aBusyLinkSendsNoKeepAlives() {
    var liveness = Liveness(now: start)
    for beat in 1...100 {
      (liveness.hasHeard, liveness.hasSpoken) = (true, true)
      #expect(liveness.beat(now: start + Limits.heartbeat * beat) == .well)
    }
  }

  @Test(arguments: [true, false])
  func afterSleepThePeerIsAskedAtOnceAndHasFourSeconds(answers: Bool) {
    var liveness = Liveness(now: start)
    liveness.hasHeard = true
    let waking = start + .seconds(8 * 3600)
    #expect(liveness.beat(now: waking) == .sendPing)
    liveness.hasHeard = answers
    #expect(liveness.beat(now: waking + .seconds(2)) != .lost)
    #expect((liveness.beat(now: waking + .seconds(4)) == .lost) == !answers)
  }
}
