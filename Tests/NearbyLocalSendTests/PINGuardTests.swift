import Testing

@testable import NearbyLocalSend

@Suite struct PINGuardTests {
  private let start: ContinuousClock.Instant = .now

  @Test func threeMissesLockOneAddressOutForATime() {
    var pins = PINGuard(pin: "42")
    let verdicts = [nil, nil, nil, "1", "2", "42", "1", "2", "3", "42"].map {
      pins.check($0, from: [1], at: start)
    }
    #expect(verdicts.indices.filter { verdicts[$0] == .right } == [5])
    #expect(verdicts.firstIndex(of: .lockedOut) == 9)
    #expect(pins.check("42", from: [2], at: start) == .right)
    #expect(pins.check("42", from: [1], at: start + LocalSendLimits.lockOutTime) == .right)
  }

  @Test func changingAddressBuysFewGuesses() {
    var pins = PINGuard(pin: "42")
    let guesses = (0..<1000).count { pins.check("0", from: [UInt8($0 % 250)], at: start) != .lockedOut }
    #expect(guesses == LocalSendLimits.guessers * LocalSendLimits.wrongPINs)
  }
}
