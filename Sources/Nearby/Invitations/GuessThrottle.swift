/// Limits how often dialers can learn a comparison code and hang up before anyone has seen it.
///
/// A party in the middle could otherwise dial again and again until the code suited it. Each exchange
/// takes a token, which comes back when the exchange reaches the program, so honest dialers never run out.
package struct GuessThrottle {
  private struct Bucket {
    let rule: (burst: Double, perSecond: Double)
    var spent: Double = 0

    var hasToken: Bool { spent + 1 <= rule.burst }

    mutating func spend(_ tokens: Double) { spent = min(max(spent + tokens, 0), rule.burst) }
  }

  private var everyone: Bucket = Bucket(rule: Limits.guessesInAll)
  /// Only hosts that owe tokens, which the shared bucket keeps few.
  private var hosts: [[UInt8]: Bucket] = [:]
  private var lastRefill: ContinuousClock.Instant

  package init(now: ContinuousClock.Instant) { lastRefill = now }

  /// Returns false when the exchange must wait.
  package mutating func takeToken(for host: [UInt8], now: ContinuousClock.Instant) -> Bool {
    refill(now: now)
    guard everyone.hasToken, hosts[host]?.hasToken ?? true else { return false }
    spend(1, for: host)
    return true
  }

  package mutating func returnToken(for host: [UInt8]) { spend(-1, for: host) }

  /// Takes a returned token again, for an invitation that was withdrawn before anyone could read it.
  mutating func charge(_ host: [UInt8], now: ContinuousClock.Instant) {
    refill(now: now)
    spend(1, for: host)
  }

  private mutating func spend(_ tokens: Double, for host: [UInt8]) {
    everyone.spend(tokens)
    hosts[host, default: Bucket(rule: Limits.guessesPerHost)].spend(tokens)
  }

  private mutating func refill(now: ContinuousClock.Instant) {
    let seconds = max(0, (now - lastRefill) / .seconds(1))
    lastRefill = max(lastRefill, now)
    everyone.spend(-seconds * everyone.rule.perSecond)
    hosts = hosts.compactMapValues { bucket in
      var bucket = bucket
      bucket.spend(-seconds * bucket.rule.perSecond)
      return bucket.spent > 0 ? bucket : nil
    }
  }
}
