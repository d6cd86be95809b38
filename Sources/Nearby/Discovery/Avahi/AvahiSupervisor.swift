import NearbySystem

/// Decides whether a driver uses Avahi, and what follows when Avahi fails.
///
/// Left to choose, it gives up at the first failure: the built-in back end works beside the daemon as
/// well as without it, so there is nothing to return for. Told to use Avahi, it keeps reconnecting.
final class AvahiSupervisor {
  private enum Phase {
    /// `patience` runs while the daemon has yet to do what was asked.
    case connected(AvahiConnection, patience: ContinuousClock.Instant?)
    case waiting(until: ContinuousClock.Instant?, after: NearbyError?)
    case givenUp
  }

  /// There while the daemon runs. Looking for it spares other machines the loading of the library.
  private static let daemonSocket: BytePath = "/run/avahi-daemon/socket"

  private let isRequired: Bool
  private let waker: DriverWaker
  private var phase: Phase
  /// A daemon that keeps announcing is not stuck, even if changes come faster than it does.
  private var lastAnnounced: AnnouncedService?

  static var daemonSeemsToRun: Bool { (try? Folder.current.status(of: daemonSocket)) != nil }

  init(backEnd: DiscoveryOptions.BackEnd, waker: DriverWaker) {
    isRequired = backEnd == .avahi
    self.waker = waker
    let isWanted = isRequired || (backEnd == .automatic && Self.daemonSeemsToRun)
    phase = isWanted ? .waiting(until: nil, after: nil) : .givenUp
  }

  /// Whether the work falls to the built-in back end, from now on.
  var hasGivenUp: Bool {
    if case .givenUp = phase { true } else { false }
  }

  var deadline: ContinuousClock.Instant? {
    switch phase {
    case .connected(_, let time), .waiting(let time, _): time
    case .givenUp: nil
    }
  }

  private var allowance: Duration {
    isRequired ? DiscoveryLimits.requiredAvahiPatience : DiscoveryLimits.avahiPatience
  }

  /// Passes `request` on, and returns what has been done about it so far.
  func exchange(_ request: AvahiRequest, at now: ContinuousClock.Instant) -> AvahiReport {
    switch phase {
    case .givenUp:
      return AvahiReport()
    case .waiting(let time?, let problem) where now < time:
      return AvahiReport(problem: problem)
    case .waiting:
      phase = .connected(AvahiConnection(waker: waker), patience: now + allowance)
      return exchange(request, at: now)
    case .connected(let connection, let patience):
      var report = connection.exchange(request)
      let isFindable = report.announced == request.service && report.givesAddresses
      if report.isConnected && (request.service == nil || isFindable) {
        phase = .connected(connection, patience: nil)
      } else if patience == nil || report.announced != lastAnnounced {
        phase = .connected(connection, patience: now + allowance)
      } else if let patience, now >= patience, report.problem == nil {
        let isStuck = !report.isConnected || report.announced != request.service
        let fault = isStuck ? "does not answer" : "does not announce this host's addresses"
        report = AvahiReport(problem: NearbyError(.systemFailure, "avahi-daemon \(fault)"))
      }
      lastAnnounced = report.announced
      guard let problem = report.problem else { return report }
      connection.close()
      phase = isRequired ? .waiting(until: now + DiscoveryLimits.avahiRetry, after: problem) : .givenUp
      return report
    }
  }

  /// Has the daemon withdraw what it announces, and leaves the work to the built-in back end.
  func giveUp() {
    if case .connected(let connection, _) = phase { connection.close() }
    phase = .givenUp
  }

  func stop() async {
    guard case .connected(let connection, _) = phase else { return }
    connection.close()
    await withoutCancellation {
      _ = try? await withTimeout(DiscoveryLimits.avahiStop) { try await connection.waitForEnd() }
    }
  }
}
