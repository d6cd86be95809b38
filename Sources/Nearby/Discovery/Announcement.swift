import NearbySystem

/// Announces `peer` on each of the media in `options` while `body` runs, and says goodbye after it.
///
/// `ports` has one for each medium. `body` starts at once, unless Avahi is demanded: then that must work first.
///
/// - Throws: `invalidArgument` for bad info or options, and `systemFailure` when Avahi is demanded in vain.
package func withAnnouncements<Result>(
  of peer: Peer, serviceType: ServiceType, ports: [UInt16], info: [String: String] = [:],
  options: DiscoveryOptions = DiscoveryOptions(), isVisible: Bool = true,
  isolation: isolated (any Actor)? = #isolation, _ body: ([Announcement]) async throws -> Result
) async throws -> Result {
  try PeerTXTRecord.validate(info)
  let options = try options.resolved()
  let txt = PeerTXTRecord(peer: peer, info: info, revision: UInt64(clamping: Timestamp.now.milliseconds))
  let announcements = ports.map {
    Announcement(
      AnnouncedService(type: serviceType, port: $0, txt: txt), options: options, isVisible: isVisible)
  }
  defer { for announcement in announcements { announcement.end() } }
  let sources: [@Sendable () async -> Void] = zip(options.media, announcements).map { medium, announcement in
    { await medium.discovery.announce(announcement) }
  }
  return try await withDiscovery(sources) {
    if options.demandsAvahi, let index = options.media.firstIndex(of: .ip),
      let problem = await announcements[index].established()
    {
      throw problem
    }
    return try await body(announcements)
  }
}

/// A peer's presence on one medium. Changes take effect in the background.
package final class Announcement: Sendable {
  private struct State {
    var service: AnnouncedService
    var isVisible: Bool
    var hasEnded: Bool = false
    /// The revision that the driver last published, or failed to.
    var settledRevision: UInt64?
    var problem: NearbyError?

    mutating func revise() {
      service.txt.revision = max(service.txt.revision + 1, UInt64(clamping: Timestamp.now.milliseconds))
    }
  }

  package let options: DiscoveryOptions
  let waker: DriverWaker = DriverWaker()
  private let state: Monitor<State>

  fileprivate init(_ service: AnnouncedService, options: DiscoveryOptions, isVisible: Bool) {
    self.options = options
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

  package var peer: Peer { state.read(\.service.txt.peer) }

  package var serviceType: ServiceType { state.read(\.service.type) }

  /// The port of the medium's `PipeListener`.
  package var port: UInt16 { state.read(\.service.port) }

  /// Calls `publish` now and after each change, until the task is cancelled.
  ///
  /// It gets the discovery info, or nil while the peer is hidden, and returns why it failed, if it did.
  package func follow(_ publish: ([String: String]?) async -> NearbyError?) async {
    while !Task.isCancelled {
      let service = visibleService
      let problem = await publish(service?.txt.info)
      if let service { settle(service, problem: problem) }
      await waker.wait(until: [])
    }
  }

  /// Has `follow` publish again, though nothing has changed.
  package func republish() { waker.wake() }

  var visibleService: AnnouncedService? { state.read { $0.isVisible ? $0.service : nil } }

  func settle(_ service: AnnouncedService, problem: NearbyError?) {
    state.update { ($0.settledRevision, $0.problem) = (service.txt.revision, problem) }
  }

  fileprivate func end() { state.update { $0.hasEnded = true } }
}
