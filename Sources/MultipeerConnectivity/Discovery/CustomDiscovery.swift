import Foundation
import Nearby
import Synchronization

/// Joins peers that swap connection data by the program's own means: each invites the other's hidden
/// advertiser, and accepts once its own program has asked for that peer too.
final class CustomDiscovery: Sendable {
  private enum Standing {
    /// It was given this end's data. Its invitation, if that has come, waits for `connect`.
    case informed(Invitation?)
    case wanted
  }

  private let peers: Mutex<[DeviceID: Standing]> = Mutex([:])
  private let advertiser: Mutex<Task<Advertiser, any Error>?> = Mutex(nil)
  private let listening: StoppableTask = StoppableTask()

  func connectionData(for peerID: MCPeerID, of driver: SessionDriver) async throws -> Data {
    peers.withLock { $0[peerID.id] = $0[peerID.id] ?? .informed(nil) }
    let started = advertiser.withLock { advertiser in
      let started = advertiser ?? listen(for: driver)
      advertiser = started
      return started
    }
    return Data(try await started.value.connectionData.utf8)
  }

  func connect(_ peerID: MCPeerID, with data: Data, to driver: SessionDriver) {
    let destination = try? Destination(connectionData: String(decoding: data, as: UTF8.self))
    guard destination?.id == peerID.id else { return driver.reportFailure(toReach: peerID) }
    let standing = peers.withLock { $0.updateValue(.wanted, forKey: peerID.id) }
    if case .informed(let invitation?) = standing { Task { await driver.accept(invitation) } }
    driver.invite(peerID, at: destination, context: nil, timeout: 0)
  }

  /// Withdraws the wish for one peer, or for all.
  func forget(_ id: DeviceID?) {
    let forgotten = peers.withLock { peers in
      peers.keys.filter { id == nil || $0 == id }.compactMap { peers.removeValue(forKey: $0) }
    }
    for case .informed(let invitation?) in forgotten { invitation.decline() }
  }

  private func listen(for driver: SessionDriver) -> Task<Advertiser, any Error> {
    let (first, opened) = Task<Advertiser, any Error>.awaitingFirstValue()
    listening.start { [weak self] in
      do {
        try await withAdvertiser(
          driver.local.get(), serviceType: ServiceType("multipeer"),
          options: AdvertiserOptions(isVisible: false)
        ) { advertiser in
          opened.yield(advertiser)
          for await invitation in advertiser.invitations { self?.answer(invitation, for: driver) }
        }
      } catch {
        opened.finish(throwing: error)
      }
    } onFailure: { _ in
    }
    return first
  }

  private func answer(_ invitation: Invitation, for driver: SessionDriver) {
    let standing = peers.withLock { peers in
      let standing = peers[invitation.peer.id]
      if case .informed = standing { peers[invitation.peer.id] = .informed(invitation) }
      return standing
    }
    switch standing {
    case .wanted: Task { await driver.accept(invitation) }
    case .informed(let earlier): earlier?.decline()
    case nil: invitation.decline()
    }
  }
}
