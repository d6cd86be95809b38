import Testing

@testable import NearbyFrontEnd

@Suite struct NagGuardTests {
  @Test func newAddressesAndKeysGainOnlyAFewTurnsUntilTimeHasPassed() {
    var nags = NagGuard()
    let now = ContinuousClock.now
    let oneKey = (0..<4).map { nags.admits(["key", "address \($0)"], at: now) }
    #expect(oneKey == [true, true, false, false])
    let allNew = (0..<6).map { nags.admits(["other \($0)"], at: now) }
    #expect(allNew == [true, true, true, true, false, false])
    let later = nags.admits(["key"], at: now + DesktopLimits.nagPeriod)
    #expect(later)
  }
}
