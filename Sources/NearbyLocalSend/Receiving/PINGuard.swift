/// Checks the PIN of each offer, and locks out those who guess. It does no I/O and reads no clock.
struct PINGuard {
  enum Verdict { case right, missingOrWrong, lockedOut }

  let pin: String
  private var misses: [[UInt8]: (count: Int, last: ContinuousClock.Instant)] = [:]

  init(pin: String) { self.pin = pin }

  /// An offer without a PIN is no guess: that is how a sender learns that one is needed.
  mutating func check(_ given: String?, from ip: [UInt8], at now: ContinuousClock.Instant) -> Verdict {
    misses = misses.filter { now - $0.value.last < LocalSendLimits.lockOutTime }
    let count = misses[ip]?.count ?? 0
    guard count < LocalSendLimits.wrongPINs, count > 0 || misses.count < LocalSendLimits.guessers else {
      return .lockedOut
    }
    guard let given else { return .missingOrWrong }
    misses[ip] = given == pin ? nil : (count + 1, now)
    return given == pin ? .right : .missingOrWrong
  }
}
