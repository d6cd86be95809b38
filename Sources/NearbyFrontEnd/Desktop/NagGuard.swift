/// Decides which strangers' questions may interrupt the user. It does no I/O and reads no clock.
///
/// A key costs nothing and an address little, so it counts by both, and also over all strangers.
struct NagGuard: Sendable {
  private struct Interruption {
    let asker: Set<String>
    let time: ContinuousClock.Instant
  }

  /// Those that led to no yes.
  private var interruptions: [Interruption] = []

  /// Whether `asker`, which is its address and its ID, may interrupt now. If so, that is counted.
  mutating func admits(_ asker: Set<String>, at now: ContinuousClock.Instant) -> Bool {
    interruptions.removeAll { now - $0.time >= DesktopLimits.nagPeriod }
    guard interruptions.count < DesktopLimits.nagsInAll,
      interruptions.count(where: { !$0.asker.isDisjoint(with: asker) }) < DesktopLimits.nagsOfOne
    else { return false }
    interruptions.append(Interruption(asker: asker, time: now))
    return true
  }

  /// A yes shows that the asker was welcome.
  mutating func forgive(_ asker: Set<String>) {
    interruptions.removeAll { !$0.asker.isDisjoint(with: asker) }
  }
}
