import Testing

@testable import NearbyService

@Suite struct RedialClockTests {
  private let start: ContinuousClock.Instant = .now

  @Test func onlyProgressBuysMoreTime() {
    var clock = RedialClock(retryTime: .seconds(60))
    #expect(clock.linkLost(at: start, furthest: 5) == .seconds(60))
    #expect(clock.linkLost(at: start + .seconds(500), furthest: 6) == .seconds(60))
    #expect(clock.linkLost(at: start + .seconds(540), furthest: 6) == .seconds(20))
    #expect(clock.linkLost(at: start + .seconds(560), furthest: 6) == nil)
  }

  @Test func noRetryTimeMeansNoRedial() {
    var clock = RedialClock(retryTime: .zero)
    #expect(clock.linkLost(at: start, furthest: 5) == nil)
  }
}
