import Testing

@testable import Nearby

@Suite struct ProgressDeadlineTests {
  /// The second at which a greeting is cut off, when the peer sends `bytes` before each beat.
  private func cutOff(bytes: (_ beat: Int) -> Int) throws -> Int? {
    let start = ContinuousClock.now
    var link = LinkState(multiplexer: Multiplexer(role: .listener, peerName: "stranger"))
    link.deadline = ProgressDeadline(patience: Limits.greeting, now: start)
    for beat in 1...2000 {
      link.liveness.heardCount = bytes(beat)
      link.beat(now: start + Limits.heartbeat * beat)
      guard let ending = link.multiplexer.ending else { continue }
      #expect(ending.code == .timedOut)
      return 2 * beat
    }
    return nil
  }

  @Test func silentAndTricklingStrangersGoSoon() throws {
    #expect(try cutOff { _ in 0 } == 10)
    #expect(try cutOff { _ in 30 } == 12)
    #expect(try cutOff { _ in 200 } == 18)
  }

  @Test func aBurstBuysNoLongSilence() throws {
    #expect(try cutOff { $0 == 1 ? 500_000 : 0 } == 12)
  }

  @Test(arguments: [300, 1200, 8000])
  func theLargestInvitationHasTimeToArriveAndNoMore(bytesPerSecond: Int) throws {
    let end = try #require(try cutOff { _ in 2 * bytesPerSecond })
    #expect(end > Limits.contextSize / bytesPerSecond && end <= Limits.greetingSize / bytesPerSecond + 14)
  }
}
