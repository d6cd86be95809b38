import Nearby
import NearbySystem

extension Gate {
  /// Serves one request, and throws what its peer is to be told if it is not taken.
  typealias Taker = @Sendable (Request, Invitation) async throws -> Void

  /// Listens by our own protocol while `body` runs, and has `take` serve each request in a task of its own.
  ///
  /// Without a `port` it takes its role's, or any free one if that is taken.
  func listen(
    on port: UInt16?, isVisible: Bool, discovery: DiscoveryOptions, taking take: @escaping Taker,
    while body: () async throws -> Void
  ) async throws {
    let options = AdvertiserOptions(
      port: port ?? role.defaultPort, fallsBackToFreePort: port == nil,
      isVisible: isVisible && !openness.read(\.isOff), discovery: discovery)
    let discretion = Discretion(openness.read(\.exposure)) { [device] id in
      (try? await device.knownDevices.load().trusts(id)) == true
    }
    try await withAdvertiser(
      device.local, serviceType: role.serviceType, options: options, discretion: discretion
    ) { advertiser in
      let callers = role == .receiver ? "senders" : "fetchers"
      let notices = await advertiser.notices(
        whenUnseen: "\(callers) can reach this \(role.noun) only by address")
      events.send(.listening(Endpoint(.nearby, port: advertiser.port)))
      for notice in notices { events.send(.notice(notice)) }
      try await withThrowingTaskGroup(of: Void.self) { group in
        group.addTask { await self.warnOfAbandonedExchanges(at: advertiser) }
        group.addTask { try await self.followVisibility(with: advertiser, mayAnnounce: isVisible) }
        group.addTask {
          await withDiscardingTaskGroup { requests in
            for await invitation in advertiser.invitations {
              requests.addTask { await self.serve(invitation, by: take) }
            }
          }
        }
        defer { group.cancelAll() }
        try await body()
      }
    }
  }

  private func serve(_ invitation: Invitation, by take: Taker) async {
    let request: Request
    do {
      request = try Request(decoding: invitation.context)
    } catch {
      invitation.decline(reason: NearbyError(wrapping: error))
      return events.send(.notice("declined \(invitation.peer): \(error)"))
    }
    events.send(.trace("\(invitation.peer) calls from \(invitation.address.host), code \(invitation.code)"))
    do {
      try await take(request, invitation)
    } catch let error as NearbyError {
      invitation.decline(reason: error.code == .declined ? error.cause as? NearbyError ?? error : error)
    } catch {}
    // This does nothing to an invitation that has been answered.
    invitation.decline(
      reason: isShuttingDown.withLock { $0 } ? .shutDown : NearbyError(.declined, "it was stopped"))
  }

  private func followVisibility(with advertiser: Advertiser, mayAnnounce: Bool) async throws {
    while true {
      let (isOff, exposure) = openness.read { ($0.isOff, $0.exposure) }
      // In this order, no token is announced between being seen and being hidden.
      if isOff { advertiser.setVisible(false) }
      advertiser.setExposure(exposure)
      advertiser.setVisible(mayAnnounce && !isOff)
      try await openness.waitUntil { $0.isOff != isOff || $0.exposure != exposure }
    }
  }

  private func warnOfAbandonedExchanges(at advertiser: Advertiser) async {
    let step = role == .receiver ? "making an offer" : "asking to read"
    for await exchange in advertiser.abandonedExchanges {
      events.send(
        .notice(
          "\(exchange.peer) at \(exchange.address.host) left before \(step); "
            + "if this repeats, compare codes with care"))
    }
  }
}

extension Invitation {
  var caller: RemoteDevice { RemoteDevice(peer, at: [address]) }

  /// Returns, with the reason, when the caller gives up.
  @Sendable func withdrawal() async throws -> NearbyError {
    guard let reason = await ended() else { throw CancellationError() }
    return reason
  }
}
