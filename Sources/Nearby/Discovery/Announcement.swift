import NearbySystem

/// Announces `peer` on each of the media in `options` while `body` runs, and says goodbye after it.
///
/// `ports` has one for each medium. `body` starts at once, unless Avahi is demanded: then that must work first.
///
/// - Throws: `invalidArgument` for bad info or options, and `systemFailure` when Avahi is demanded in vain.
package func withAnnouncements<Result>(
  of peer: Peer, serviceType: ServiceType, ports: [UInt16], info: [String: String] = [:],
  options: DiscoveryOptions = DiscoveryOptions(), isVisible: Bool = true, exposure: Exposure = .everywhere,
  isolation: isolated (any Actor)? = #isolation, _ body: ([Announcement]) async throws -> Result
) async throws -> Result {
  try PeerTXTRecord.validate(info)
  let options = try options.resolved()
  let txt = PeerTXTRecord(peer: peer, info: info, revision: UInt64(clamping: Timestamp.now.milliseconds))
  let announcements = ports.map {
    Announcement(txt, type: serviceType, port: $0, options: options, isVisible: isVisible, exposure: exposure)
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
    var txt: PeerTXTRecord
    var isVisible: Bool
    var exposure: Exposure
    var hasEnded: Bool = false
    /// The revision that the driver last announced, or failed to.
    var settledRevision: UInt64?
    var problem: NearbyError?

    mutating func revise() {
      txt.revision = max(txt.revision + 1, UInt64(clamping: Timestamp.now.milliseconds))
    }
  }

  package let serviceType: ServiceType
  /// The port of the medium's `PipeListener`.
  package let port: UInt16
  package let options: DiscoveryOptions
  let waker: DriverWaker = DriverWaker()
  private let tag: String = AnnouncedService.randomTag()
  private let state: Monitor<State>

  fileprivate init(
    _ txt: PeerTXTRecord, type: ServiceType, port: UInt16, options: DiscoveryOptions, isVisible: Bool,
    exposure: Exposure
  ) {
    (serviceType, self.port, self.options) = (type, port, options)
    state = Monitor(State(txt: txt, isVisible: isVisible, exposure: exposure))
  }

  /// Replaces the discovery info.
  ///
  /// - Throws: `invalidArgument` unless keys are printable ASCII without `=`, differ in more than case
  ///   and do not start with `nb.`, each `key=value` fits 255 bytes, and all fit 1,000.
  package func update(info: [String: String]) throws {
    try PeerTXTRecord.validate(info)
    state.update { state in
      guard state.txt.info != info else { return }
      state.txt.info = info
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

  func setExposure(_ exposure: Exposure) {
    state.update { $0.exposure = exposure }
    waker.wake()
  }

  /// Waits until browsers can find the peer as it now is, on whatever links there are.
  ///
  /// It returns at once while the peer is hidden, and when the task is cancelled.
  ///
  /// - Returns: The reason, if the peer cannot be announced at all.
  @discardableResult
  package func established() async -> NearbyError? {
    let wanted = state.read(\.txt.revision)
    try? await state.waitUntil { !$0.isVisible || $0.hasEnded || $0.settledRevision ?? 0 >= wanted }
    return state.read { $0.isVisible ? $0.problem : nil }
  }

  package var peer: Peer { state.read(\.txt.peer) }

  /// Calls `announce` now and after each change, until the task is cancelled.
  ///
  /// It gets the discovery info, or nil while the peer is hidden, and returns why it failed, if it did.
  package func follow(_ announce: ([String: String]?) async -> NearbyError?) async {
    while !Task.isCancelled {
      let txt = visibleTXT
      let problem = await announce(txt?.info)
      if let txt { settle(.peer(txt), problem: problem) }
      await waker.wait(until: [])
    }
  }

  /// Has `follow` announce again, though nothing has changed.
  package func announceAgain() { waker.wake() }

  var presence: AnnouncementDriver.Presence {
    state.read { state in
      let service = AnnouncedService(type: serviceType, port: port, subject: .peer(state.txt), tag: tag)
      return AnnouncementDriver.Presence(service: state.isVisible ? service : nil, exposure: state.exposure)
    }
  }

  var visibleTXT: PeerTXTRecord? { state.read { $0.isVisible ? $0.txt : nil } }

  func settle(_ subject: AnnouncedService.Subject, problem: NearbyError?) {
    guard case .peer(let txt) = subject else { return }
    state.update { ($0.settledRevision, $0.problem) = (txt.revision, problem) }
  }

  fileprivate func end() { state.update { $0.hasEnded = true } }
}
