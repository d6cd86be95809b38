import Nearby
package import NearbyService
import NearbySystem

/// What the process of a background watch does besides watching.
package final class RunningJob: Sendable {
  let number: Int
  let watches: BackgroundWatches
  /// When its copy was last current before this process began.
  let earlierCurrent: Int64?
  /// Its receiver, as that was named when it was set up.
  let peer: PeerStatus?

  private let latest: Locked<(isCurrent: Bool, seen: Timestamp?, stored: Timestamp?)> = Locked(
    (false, nil, nil))

  /// Nil unless systemd has started this process as such a watch.
  init?(_ setup: Setup) {
    guard setup.options.has(.watchPaths), !setup.options.has(.background),
      let number = CurrentProcess.environment(BackgroundWatch.variable).flatMap({
        Int(String(decoding: $0, as: UTF8.self))
      })
    else { return nil }
    (self.number, watches) = (number, BackgroundWatches(in: setup.settings))
    (earlierCurrent, peer) = (watches.lastCurrent(of: number), watches.watch(number)?.peer)
  }

  /// Stores the time only now and then, since the file may itself be watched.
  package func note(_ event: ServiceEvent) {
    guard case .watch(let watch) = event else { return }
    let (status, now) = (watch.status, Timestamp.now)
    let due = latest.withLock { latest -> Timestamp? in
      let wasCurrent = exchange(&latest.isCurrent, with: status.state == .current && !status.hasEnded)
      if wasCurrent || latest.isCurrent { latest.seen = now }
      let isRecent =
        latest.stored.map { abs(now.seconds - $0.seconds) < FrontEndLimits.lastCurrentSeconds } ?? false
      let isWell = [.current, .sending].contains(status.state) && !status.hasEnded
      guard latest.seen != latest.stored, !(isWell && isRecent) else { return nil }
      latest.stored = latest.seen
      return latest.seen
    }
    if let due { watches.note(number, wasCurrentAt: due) }
  }
}
