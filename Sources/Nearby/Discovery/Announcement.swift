import NearbySystem

/// Announces `peer` on the network while `body` runs, and says goodbye after it.
///
/// `body` starts at once, unless Avahi is demanded: then that must work first.
///
/// - Throws: `invalidArgument` for bad info or options, and `systemFailure` when Avahi is demanded in vain.
package func withAnnouncement<Result>(
  of peer: Peer, serviceType: ServiceType, port: UInt16, info: [String: String] = [:],
  options: DiscoveryOptions = DiscoveryOptions(), isVisible: Bool = true,
  isolation: isolated (any Actor)? = #isolation, _ body: (Announcement) async throws -> Result
) async throws -> Result {
  try PeerTXTRecord.validate(info)
  let options = try options.resolved()
  let txt = PeerTXTRecord(peer: peer, info: info, revision: millisecondsSince1970())
  let announcement = Announcement(
    AnnouncedService(type: serviceType, port: port, txt: txt), isVisible: isVisible)
  defer { announcement.end() }
  return try await withDriver(wokenBy: announcement.waker) {
    AnnouncementDriver(for: announcement, options: options)
  } during: {
    if options.backEnd == .avahi, let problem = await announcement.established() { throw problem }
    return try await body(announcement)
  }
}

/// A peer's presence on the network. Changes take effect in the background.
package final class Announcement: Sendable {
  private struct State {
    var service: AnnouncedService
    var isVisible: Bool
    var hasEnded: Bool = false
    /// The revision that the driver last published, or failed to.
    var settledRevision: UInt64?
    var problem: NearbyError?

    mutating func revise() {
      service.txt.revision = max(service.txt.revision + 1, millisecondsSince1970())
    }
  }

  let waker: DriverWaker = DriverWaker()
  private let state: Monitor<State>

  fileprivate init(_ service: AnnouncedService, isVisible: Bool) {
    state = Monitor(State(service: service, isVisible: isVisible))
  }

  /// Replaces the discovery info.
  ///
  /// - Throws: `invalidArgument` unless keys are printable ASCII without `=`, differ in more than case
  ///   and do not start with `nb.`, each `key=value` fits 255 bytes, and all fit 1,000.
  package func update(info: [String: String]) throws {
    try PeerTXTRecord.validate(info)
    state.update { state in
      guard state.service.txt.info != info else { return }
      state.service.txt.info = info
      state.revise()
    }
    waker.wake()
  }

  /// Says goodbye, or announces the peer again.
  package func setVisible(_ isVisible: Bool) {
    state.update { state in
      if isVisible && !state.isVisible { state.revise() }
      state.isVisible = isVisible
    }
    waker.wake()
  }

  /// Waits until browsers can find the peer as it now is, on whatever links there are.
  ///
  /// It returns at once while the peer is hidden, and when the task is cancelled.
  ///
  /// - Returns: The reason, if the peer cannot be announced at all.
  @discardableResult
  package func established() async -> NearbyError? {
    let wanted = state.read(\.service.txt.revision)
    try? await state.waitUntil { !$0.isVisible || $0.hasEnded || $0.settledRevision ?? 0 >= wanted }
    return state.read { $0.isVisible ? $0.problem : nil }
  }

  var visibleService: AnnouncedService? { state.read { $0.isVisible ? $0.service : nil } }

  func settle(_ service: AnnouncedService, problem: NearbyError?) {
    state.update { ($0.settledRevision, $0.problem) = (service.txt.revision, problem) }
  }

  fileprivate func end() { state.update { $0.hasEnded = true } }
}
