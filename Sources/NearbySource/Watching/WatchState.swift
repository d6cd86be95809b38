import NearbySystem

/// What a watch owes its receiver, and when to try next. It does no I/O and reads no clock.
///
/// A path leaves it only when the receiver has confirmed it. One that has failed waits by itself, so it holds up no
/// other.
package struct WatchState: Sendable {
  package typealias Instant = ContinuousClock.Instant

  package enum Standing: Sendable { case current, sending, waiting, behind }

  package struct Pass: Equatable, Sendable {
    /// Without any, it only asks whether the copy is still the one that was built on.
    package let changes: Changes
    /// How many held removals have been released.
    package let released: Int?
    /// False if all of it has been tried before.
    package var hasNews: Bool = true
  }

  /// What a pass came to.
  package struct Report: Sendable {
    package enum Ending: Sendable {
      /// Nothing had to be sent, or could be.
      case unsent
      case finished
      /// The receiver is there, but the pass broke off.
      case failed
      case away
    }

    package var ending: Ending
    /// What has not arrived, or could not be listed.
    package var failures: Changes = Changes()
    /// How long the listing took, if it was of everything.
    package var wholeListing: Duration?
    package var heldRemovals: Int = 0
    /// Whether the copy is not the one that earlier passes built on.
    package var isCopyInDoubt: Bool = false

    package init(_ ending: Ending) { self.ending = ending }
  }

  private struct Flight {
    let pass: Pass
    let began: Instant
    let isRetry: Bool
    var dialled: Instant?
  }

  /// A pause that doubles each time that it is taken.
  private struct Backoff {
    let bounds: ClosedRange<Duration>
    private var pause: Duration

    init(_ bounds: ClosedRange<Duration>) { (self.bounds, pause) = (bounds, bounds.lowerBound) }

    mutating func next() -> Duration {
      defer { pause = min(pause * 2, bounds.upperBound) }
      return pause
    }

    mutating func reset() { pause = bounds.lowerBound }
  }

  package private(set) var heldRemovals: Int = 0
  package private(set) var hasFinishedPass: Bool = false

  private let everything: Changes
  private var fresh: Changes
  private var failed: Changes = Changes()
  private var flight: Flight?
  private var released: Int?
  private var isAway: Bool = false
  /// It lasts while the failures are tried again.
  private var hasFailures: Bool = false

  /// When the fresh changes go: once there has been none for a moment, or their burst has lasted too long.
  private var burst: (rest: Instant, end: Instant)
  private var nextCall: Instant
  private var nextRetry: Instant?
  private var nextProbe: Instant?
  private var nextListing: Instant?
  private var listingRest: Duration = .zero
  private var callPauses: Backoff = Backoff(SourceLimits.retryPauses)
  private var retryPauses: Backoff = Backoff(SourceLimits.retryPauses)
  private var probePauses: Backoff = Backoff(SourceLimits.probePauses)

  package init(of everything: Changes, at now: Instant) {
    (self.everything, fresh, burst, nextCall) = (everything, everything, (now, now), now)
  }

  package func standing(at now: Instant) -> Standing {
    if isAway || flight?.dialled.map({ now - $0 >= SourceLimits.callPatience }) == true { return .waiting }
    if hasFailures || heldRemovals > 0 { return .behind }
    return fresh.isEmpty && flight?.pass.changes.isEmpty != false ? .current : .sending
  }

  /// When ``begin(at:)`` will have a pass, unless something happens first.
  package var nextPass: Instant {
    let times = [fresh.isEmpty ? nextProbe : min(burst.rest, burst.end), nextRetry, nextListing]
    return max(nextCall, times.compactMap { $0 }.min() ?? nextCall + SourceLimits.listingInterval)
  }

  package mutating func note(_ changes: Changes, at now: Instant) {
    guard !changes.isEmpty else { return }
    burst = (now + SourceLimits.burstPause, fresh.isEmpty ? now + SourceLimits.longestBurst : burst.end)
    fresh.add(changes)
  }

  /// Lets the removals that are held now go through, and no more than those.
  package mutating func releaseRemovals(at now: Instant) {
    guard heldRemovals > 0 else { return }
    released = heldRemovals
    note(everything, at: now)
  }

  /// The pass that is due, if one is. End it before the next.
  package mutating func begin(at now: Instant) -> Pass? {
    guard flight == nil, now >= nextPass else { return nil }
    var changes = exchange(&fresh, with: Changes())
    let hasNews = !changes.isEmpty
    if hasNews { probePauses.reset() }
    if let due = nextListing, now >= due { (changes, nextListing) = (everything, nil) }
    let isRetry = nextRetry.map { now >= $0 } ?? false
    if isRetry { changes.add(failed) }
    failed.remove(changes)
    let pass = Pass(changes: changes, released: changes.covers(everything) ? released : nil, hasNews: hasNews)
    flight = Flight(pass: pass, began: now, isRetry: isRetry)
    return pass
  }

  /// The pass looks for the receiver, for the first time or after a lost link.
  package mutating func noteDial(at now: Instant) { flight?.dialled = now }

  package mutating func noteAnswer() {
    flight?.dialled = nil
    isAway = false
  }

  package mutating func end(with report: Report, at now: Instant) {
    guard let flight else { return }
    self.flight = nil
    switch report.ending {
    case .unsent: break
    case .finished:
      finish(flight.pass, with: report, at: now)
    case .failed:
      isAway = false
      failed.add(flight.pass.changes.isEmpty || report.isCopyInDoubt ? everything : flight.pass.changes)
    case .away:
      // Nobody knows what becomes of the copy meanwhile, and the changes would pile up without bound.
      (isAway, fresh, burst) = (true, everything, (now, now))
      nextCall = flight.began + callPauses.next()
    }
    failed.add(report.failures)
    hasFailures = !failed.isEmpty
    if !hasFailures {
      nextRetry = nil
      retryPauses.reset()
    } else if flight.isRetry || nextRetry == nil {
      nextRetry =
        now
        + max(
          retryPauses.next(),
          report.ending == .failed ? (report.wholeListing ?? .zero) * SourceLimits.scanPauses : .zero)
    }
    if hasFinishedPass, report.ending != .unsent { nextProbe = now + probePauses.next() }
  }

  private mutating func finish(_ pass: Pass, with report: Report, at now: Instant) {
    (isAway, hasFinishedPass) = (false, true)
    callPauses.reset()
    if let time = report.wholeListing {
      (heldRemovals, failed) = (report.heldRemovals, Changes())
      if pass.released != nil || heldRemovals == 0 { released = nil }
      (nextListing, listingRest) = (now + SourceLimits.listingInterval, time * SourceLimits.scanPauses)
    } else if failed.covers(everything) {
      return
    } else if report.isCopyInDoubt || (report.heldRemovals > 0 && heldRemovals == 0) {
      // Only all of the source can show that half of it is gone.
      note(everything, at: now)
    } else if heldRemovals > 0, !pass.changes.isEmpty {
      // More may have gone, or come back.
      let soon = now + max(listingRest, SourceLimits.longestBurst)
      nextListing = min(nextListing ?? soon, soon)
    }
  }
}
