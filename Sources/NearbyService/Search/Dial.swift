package import Nearby
import NearbySystem

/// One try at reaching a recipient: where, and the key that must answer.
///
/// It settles the race between reaching the peer and the search giving the try up. Once a peer is admitted its
/// user may be asked, so the dial must not be replaced by another.
package final class Dial: Sendable {
  /// The peer has the right key, but is not the receiver that is meant.
  struct WrongPeer: Error {
    let device: RemoteDevice
  }

  let protocolName: ProtocolName
  let id: DeviceID?
  /// The device as discovery lists it. Nil when only an address is known.
  package let sighting: RemoteDevice?
  /// The address or host that the user gave, where that alone chooses who answers.
  let written: PeerSelector?

  private let places: Locked<[PeerAddress]>
  private let isWanted: @Sendable (RemoteDevice) -> Bool
  /// True once a peer is admitted, false once the search has given up.
  private let outcome: Promise<Bool> = Promise()

  init(
    by protocolName: ProtocolName, id: DeviceID? = nil, at addresses: [PeerAddress] = [],
    sighting: RemoteDevice? = nil, written: PeerSelector? = nil,
    admitting isWanted: @escaping @Sendable (RemoteDevice) -> Bool = { _ in true }
  ) {
    self.protocolName = protocolName
    self.id = id
    self.sighting = sighting
    self.written = written
    self.isWanted = isWanted
    places = Locked(addresses)
  }

  /// The most promising first.
  package var addresses: [PeerAddress] { places.withLock { $0 } }

  var hasAdmitted: Bool { (try? outcome.result?.get()) == true }

  /// Adds the addresses that a host's name has turned out to have.
  func add(_ addresses: [PeerAddress]) { places.withLock { $0 += addresses } }

  /// Call it with the peer that answered, before telling that peer anything.
  package func admit(_ device: RemoteDevice) throws {
    guard isWanted(device) else { throw WrongPeer(device: device) }
    guard outcome.succeed(true) || hasAdmitted else { throw CancellationError() }
  }

  /// Returns false if it is too late.
  func giveUp() -> Bool { outcome.succeed(false) }

  /// Waits until a peer is admitted or the dial is given up.
  func settled() async throws { _ = try await outcome.value }
}
