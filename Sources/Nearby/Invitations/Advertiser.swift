import NearbySystem

/// Listens for invitations, and lets browsers find `local`, while `body` runs.
///
/// When `body` ends, the announcement is withdrawn and unanswered invitations are declined. Sessions that
/// came of accepted ones go on.
///
/// - Parameters:
///   - local: The peer to advertise.
///   - serviceType: The kind of program that it is.
///   - info: A few short values for browsers to choose by. Anyone on the network can read them.
///   - options: The port, and how to be discovered.
///   - isolation: The actor on which `body` runs.
///   - body: Takes the invitations.
/// - Returns: What `body` returns.
/// - Throws: ``NearbyError`` with the code `portInUse`, `invalidArgument` or `systemFailure`, and whatever
///   `body` throws.
public func withAdvertiser<Result>(
  _ local: LocalPeer, serviceType: ServiceType, info: [String: String] = [:],
  options: AdvertiserOptions = AdvertiserOptions(), isolation: isolated (any Actor)? = #isolation,
  _ body: (Advertiser) async throws -> Result
) async throws -> Result {
  try await withAdvertiser(
    local, serviceType: serviceType, info: info, options: options, discretion: Discretion(.everywhere), body)
}

/// The same for a peer that does not tell everyone who it is.
package func withAdvertiser<Result>(
  _ local: LocalPeer, serviceType: ServiceType, info: [String: String] = [:], options: AdvertiserOptions,
  discretion: Discretion, isolation: isolated (any Actor)? = #isolation,
  _ body: (Advertiser) async throws -> Result
) async throws -> Result {
  let scope = TaskScope()
  discretion.isListed = options.isVisible
  let queue = InvitationQueue(for: local.peer, with: discretion)
  let media = options.discovery.media
  let listener = Listener(
    local, on: try media.map { try $0.transport.listen(as: options) }, with: discretion, scope: scope)
  return try await running {
    try listener.start(queue.greet)
    return try await withAnnouncements(
      of: local.peer, serviceType: serviceType, ports: listener.ports, info: info, options: options.discovery,
      isVisible: options.isVisible, exposure: discretion.exposure
    ) { announcements in
      listener.tellProbes(of: announcements.first)
      let port = media.firstIndex(of: .ip).map { listener.ports[$0] } ?? 0
      return try await body(Advertiser(local.peer, port: port, queue, announcements, discretion))
    }
  } thenAlways: {
    listener.stop()
    await scope.close()
    queue.close()
  }
}

/// How an advertiser listens and is discovered.
public struct AdvertiserOptions: Hashable, Sendable {
  /// The TCP port, or 0 for any free one.
  public var port: UInt16
  /// Whether to take any free port when ``port`` is busy, rather than fail.
  public var fallsBackToFreePort: Bool
  /// Whether browsers can find the peer at first. A hidden one can still be invited by address.
  public var isVisible: Bool
  /// The back end and interfaces on which it is announced.
  public var discovery: DiscoveryOptions

  /// Makes options. By default the peer is visible, on any free port.
  public init(
    port: UInt16 = 0, fallsBackToFreePort: Bool = false, isVisible: Bool = true,
    discovery: DiscoveryOptions = DiscoveryOptions()
  ) {
    self.port = port
    self.fallsBackToFreePort = fallsBackToFreePort
    self.isVisible = isVisible
    self.discovery = discovery
  }
}

/// A peer that others can find and invite.
public final class Advertiser: Sendable {
  /// The peer that is advertised.
  public let localPeer: Peer
  /// The TCP port on which it listens, on every address.
  public let port: UInt16
  private let queue: InvitationQueue
  private let announcements: [Announcement]
  private let discretion: Discretion

  fileprivate init(
    _ localPeer: Peer, port: UInt16, _ queue: InvitationQueue, _ announcements: [Announcement],
    _ discretion: Discretion
  ) {
    self.localPeer = localPeer
    self.port = port
    self.queue = queue
    self.announcements = announcements
    self.discretion = discretion
  }

  /// The invitations, oldest first. Each goes to one reader; one that ends before it is read is skipped.
  ///
  /// At most 128 can wait for an answer. Past that, the host that has sent the most loses its oldest.
  public var invitations: AsyncStream<Invitation> { AsyncStream(unfolding: queue.nextInvitation) }

  /// The code exchanges that are abandoned from now on, which a careful program shows as warnings.
  public var abandonedExchanges: AsyncStream<AbandonedExchange> { queue.abandonedExchanges.events }

  /// A line of text with this peer's ID and current addresses, for discovery by any other channel.
  ///
  /// The other side passes it to ``Destination/init(connectionData:)``. It holds no secret.
  public var connectionData: String {
    Destination.connectionData(
      id: localPeer.id, hosts: LocalNetwork.hosts + [LocalNetwork.loopback], port: port)
  }

  /// Replaces the discovery info. Browsers report the peer as changed.
  ///
  /// - Throws: ``NearbyError`` with the code `invalidArgument`, unless keys are printable ASCII without `=`,
  ///   differ in more than case and do not start with `nb.`, each `key=value` fits 255 bytes, and all fit 1,000.
  public func update(info: [String: String]) throws {
    for announcement in announcements { try announcement.update(info: info) }
  }

  /// Shows the peer to browsers, or hides it. It goes on taking invitations either way.
  public func setVisible(_ isVisible: Bool) {
    discretion.isListed = isVisible
    for announcement in announcements { announcement.setVisible(isVisible) }
  }

  /// Outside `exposure`, the peer announces only a token, and tells strangers no name.
  package func setExposure(_ exposure: Exposure) {
    discretion.exposure = exposure
    for announcement in announcements { announcement.setExposure(exposure) }
  }

  /// Waits until browsers can find the peer as it now is. It returns at once while the peer is hidden.
  ///
  /// - Returns: The reason, if the peer cannot be announced at all. It can still be invited by address.
  @discardableResult
  public func established() async -> NearbyError? {
    let problems = await problems()
    return problems.count == announcements.count ? problems.first : nil
  }

  /// Waits as `established` does, and says why for each medium on which the peer is not announced.
  ///
  /// Where that is all of them, `effect` comes first.
  package func notices(whenUnseen effect: String) async -> [String] {
    let problems = await problems()
    return problems.map { problems.count == announcements.count ? "\(effect): \($0.message)" : $0.message }
  }

  private func problems() async -> [NearbyError] {
    var problems: [NearbyError?] = []
    for announcement in announcements { problems.append(await announcement.established()) }
    return problems.compactMap { $0 }
  }
}
