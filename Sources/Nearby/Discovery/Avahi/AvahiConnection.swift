import CAvahi
import NearbySystem

/// All that a driver wants of the daemon.
struct AvahiRequest: Equatable, Sendable {
  var questions: Set<DNSQuestion> = []
  var service: AnnouncedService?
  /// Where to announce the service. Nil is everywhere.
  var interfaces: Set<UInt32>?
}

/// All that the daemon has done about a request.
struct AvahiReport: Sendable {
  var isConnected: Bool = false
  /// The answers to the questions, by interface index.
  var records: [UInt32: Set<DNSRecord>] = [:]
  var announced: AnnouncedService?
  /// Whether the daemon has been heard to give this host's addresses. It can be set up not to.
  var givesAddresses: Bool = false
  /// Why the connection has ended.
  var problem: NearbyError?
}

/// One client of avahi-daemon, until it fails or is closed.
///
/// The library has no locks and its calls block, so a thread of its own makes them all. The two sides
/// swap whole states, not events: none can be missed, and a daemon that hangs holds up no task.
final class AvahiConnection: Sendable {
  private struct Shared {
    /// Nil once closed.
    var request: AvahiRequest? = AvahiRequest()
    var report: AvahiReport = AvahiReport()
    /// Interrupts the thread's wait. It is set for as long as that is safe to call.
    var wake: (() -> Void)?
  }

  private let shared: Locked<Shared> = Locked(Shared())
  private let ended: Promise<Void> = Promise()
  private let waker: DriverWaker

  /// Connects in the background, and wakes `waker` whenever the report may have changed.
  init(waker: DriverWaker) {
    self.waker = waker
    do {
      try startThread(named: "nearby-avahi") { self.run() }
    } catch {
      end(NearbyError(.systemFailure, "cannot start a thread for Avahi: \(error)", cause: error))
    }
  }

  /// Replaces the request, and returns the latest report.
  func exchange(_ request: AvahiRequest) -> AvahiReport {
    shared.withLock { shared in
      if shared.request != nil && shared.request != request {
        shared.request = request
        shared.wake?()
      }
      return shared.report
    }
  }

  /// Has the thread withdraw everything and end.
  func close() {
    shared.withLock { shared in
      shared.request = nil
      shared.wake?()
    }
  }

  func waitForEnd() async throws { try await ended.value }

  private func run() {
    guard let avahi = AvahiLibrary.shared else {
      return end(NearbyError(.systemFailure, "cannot reach avahi-daemon: libavahi-client is not installed"))
    }
    guard let poll = avahi.simplePollNew() else {
      return end(avahi.failure(to: "reach", AVAHI_ERR_NO_MEMORY))
    }
    shared.withLock { $0.wake = { avahi.simplePollWakeup(poll) } }
    var problem: NearbyError?
    do { try serve(avahi, poll: poll) } catch { problem = error }
    shared.withLock { $0.wake = nil }
    avahi.simplePollFree(poll)
    end(problem)
  }

  private func end(_ problem: NearbyError?) {
    post(AvahiReport(problem: problem))
    ended.succeed(())
  }

  private func post(_ report: AvahiReport) {
    shared.withLock { $0.report = report }
    waker.wake()
  }

  private func serve(_ avahi: AvahiLibrary, poll: AvahiLibrary.Object) throws(NearbyError) {
    var code: Int32 = 0
    guard let client = avahi.clientNew(avahi.simplePollGet(poll), AvahiClientFlags(0), nil, nil, &code) else {
      throw avahi.failure(to: "reach", code)
    }
    let announcer = AvahiAnnouncer(avahi, client: client)
    let lookups = AvahiLookups(avahi, client: client)
    // This frees the groups and browsers too, whose callbacks point at those two.
    defer { withExtendedLifetime((announcer, lookups)) { avahi.clientFree(client) } }

    // Said before the first request is served, which among many peers takes hundreds of calls.
    var report = AvahiReport(isConnected: true)
    post(report)
    while let request = shared.withLock({ $0.request }) {
      // A client whose daemon or bus has gone stays failed, even when they return.
      guard avahi.clientGetState(client) != AVAHI_CLIENT_FAILURE else {
        throw avahi.failure(to: "reach", avahi.clientErrno(client))
      }
      try announcer.announce(request.service, on: request.interfaces)
      if announcer.addressQuestions.contains(where: lookups.hasAnswer) { report.givesAddresses = true }
      try lookups.ask(request.questions.union(report.givesAddresses ? [] : announcer.addressQuestions))
      (report.records, report.announced) = (lookups.records, announcer.announced)
      post(report)

      guard avahi.simplePollPrepare(poll, -1) == 0 else { throw avahi.failure(to: "reach", AVAHI_ERR_OS) }
      // Preparing forgets earlier wake-ups, so a request that came meanwhile needs another.
      if shared.withLock({ $0.request != request }) { avahi.simplePollWakeup(poll) }
      guard avahi.simplePollRun(poll) == 0, avahi.simplePollDispatch(poll) == 0 else {
        throw avahi.failure(to: "reach", AVAHI_ERR_OS)
      }
    }
  }
}
