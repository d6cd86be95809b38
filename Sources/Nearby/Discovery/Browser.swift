import NearbySystem

/// Looks for peers that advertise `serviceType` while `body` runs.
///
/// ```swift
/// try await withBrowser(for: ServiceType("chat"), excluding: local.peer) { browser in
///   for await case .found(let found) in browser.events { print(found.peer) }
/// }
/// ```
///
/// Having no network is not an error: peers are found when a link comes up.
///
/// - Parameters:
///   - serviceType: The kind of program to look for.
///   - excluded: A peer never to list, usually this program's own.
///   - options: The back end and the interfaces.
///   - isolation: The actor on which `body` runs. Leave it out.
///   - body: Uses the browser, which stops when it returns.
/// - Returns: What `body` returns.
/// - Throws: ``NearbyError`` when `options` name an unknown interface or a back end that does not work,
///   and whatever `body` throws.
public func withBrowser<Result>(
  for serviceType: ServiceType, excluding excluded: Peer? = nil,
  options: DiscoveryOptions = DiscoveryOptions(), isolation: isolated (any Actor)? = #isolation,
  _ body: (Browser) async throws -> Result
) async throws -> Result {
  let options = try options.resolved()
  let browser = Browser(for: serviceType, excluding: excluded)
  defer { browser.end() }
  let sources: [@Sendable () async -> Void] = options.media.enumerated().map { rank, medium in
    { await medium.discovery.browse(into: Browser.Feed(options: options, browser: browser, rank: rank)) }
  }
  return try await withDiscovery(sources) {
    if options.demandsAvahi, let problem = try await browser.started.value { throw problem }
    return try await body(browser)
  }
}

/// The peers nearby that advertise one service type.
///
/// Each peer is listed once, however many links it is on. One that stops advertising is dropped within
/// about a second, and one that crashes or is cut off within 15 seconds.
public final class Browser: Sendable {
  /// A change to ``Browser/peers``.
  public enum Event: Hashable, Sendable {
    /// A peer has appeared.
    case found(DiscoveredPeer)
    /// A listed peer has other info or addresses.
    case changed(DiscoveredPeer)
    /// A peer has gone. The value is the last that was reported. Links to it are not affected.
    case lost(DiscoveredPeer)
  }

  /// The changes to a browser's list. See ``Browser/events``.
  public struct Events: AsyncSequence, Sendable {
    /// Reports how the list differs from what it has reported so far.
    public struct AsyncIterator: AsyncIteratorProtocol {
      fileprivate let browser: Browser
      fileprivate var reported: [DiscoveredPeer] = []
      fileprivate var pending: ArraySlice<Event> = []

      /// The next change, or nil once the browser has stopped or the task is cancelled.
      public mutating func next() async -> Event? {
        while pending.isEmpty {
          guard let peers = await browser.peers(otherThan: reported) else { return nil }
          pending = Browser.events(from: reported, to: peers)[...]
          reported = peers
        }
        return pending.popFirst()
      }
    }

    fileprivate let browser: Browser

    /// Starts from an empty list.
    public func makeAsyncIterator() -> AsyncIterator { AsyncIterator(browser: browser) }
  }

  /// What one `DiscoverySource` is to look for, and where it reports.
  package struct Feed: Sendable {
    package let options: DiscoveryOptions
    let browser: Browser
    let rank: Int

    package var serviceType: ServiceType { browser.serviceType }

    /// Replaces all that this source has reported.
    package func show(_ peers: [DiscoveredPeer]) { browser.show(peers, from: rank) }

    /// Says why this source cannot look for now.
    package func report(_ problem: NearbyError) { browser.firstProblem.succeed(problem) }
  }

  /// The kind of program that it looks for.
  public let serviceType: ServiceType

  let excluded: Peer?
  /// Nil once Avahi has been reached, or the reason why it was not.
  let started: Promise<NearbyError?> = Promise()
  private let firstProblem: Promise<NearbyError?> = Promise()
  /// Nil after the end.
  private let list: Monitor<[DiscoveredPeer]?> = Monitor([])
  private let veils: Monitor<Set<VeiledPeer>> = Monitor([])
  /// What each medium's source last reported, by the medium's place in the options.
  private let reports: Locked<[Int: [DiscoveredPeer]]> = Locked([:])

  init(for serviceType: ServiceType, excluding excluded: Peer? = nil) {
    self.serviceType = serviceType
    self.excluded = excluded
  }

  /// The peers that are nearby now, ordered by name.
  public var peers: [DiscoveredPeer] { list.read { $0 ?? [] } }

  /// The changes to ``peers``, starting with a `found` for each peer that is already listed.
  ///
  /// Any number of tasks may each loop over it. Nothing queues up for a slow one: it gets the net
  /// change since it last looked.
  public var events: Events { Events(browser: self) }

  /// Waits for a reason why a radio that the options name cannot be used. The browser goes on, and keeps trying it.
  ///
  /// - Returns: The first such reason, or nil once the browser has stopped or the task is cancelled.
  public func problem() async -> NearbyError? { try? await firstProblem.value }

  /// A peer that several sources see has the info of the first, and the addresses of each in turn.
  func show(_ peers: [DiscoveredPeer], from rank: Int = 0) {
    reports.withLock { reports in
      reports[rank] = peers.filter { $0.peer != excluded }
      let all = reports.sorted { $0.key < $1.key }.flatMap(\.value)
      let merged = Dictionary(grouping: all, by: \.peer).values.map {
        DiscoveredPeer(peer: $0[0].peer, info: $0[0].info, addresses: $0.flatMap(\.addresses))
      }
      list.update { $0 = merged.sorted { ($0.peer.name, $0.peer) < ($1.peer.name, $1.peer) } }
    }
  }

  /// The peers that announce only a token, which ``peers`` leaves out.
  package var veiledPeers: Set<VeiledPeer> { veils.read { $0 } }

  /// Waits until those are others than `known`.
  package func veiledPeers(otherThan known: Set<VeiledPeer>) async throws -> Set<VeiledPeer> {
    try await veils.wait { $0 == known ? nil : $0 }
  }

  func show(veiled peers: Set<VeiledPeer>) { veils.update { $0 = peers } }

  func end() {
    list.update { $0 = nil }
    firstProblem.succeed(nil)
  }

  private func peers(otherThan known: [DiscoveredPeer]) async -> [DiscoveredPeer]? {
    try? await list.waitUntil { $0 != known }
    return Task.isCancelled ? nil : list.read { $0 }
  }

  private static func events(from old: [DiscoveredPeer], to new: [DiscoveredPeer]) -> [Event] {
    let earlier = Dictionary(uniqueKeysWithValues: old.map { ($0.peer, $0) })
    let remaining = Set(new.map(\.peer))
    let losses = old.filter { !remaining.contains($0.peer) }.map(Event.lost)
    return losses
      + new.filter { earlier[$0.peer] != $0 }.map { earlier[$0.peer] == nil ? .found($0) : .changed($0) }
  }
}
