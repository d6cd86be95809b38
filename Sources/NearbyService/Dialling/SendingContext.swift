import Nearby
package import NearbySystem

/// What every way out of one sender or fetcher shares.
package struct SendingContext: Sendable {
  package let device: LocalDevice
  package let options: Sender.Options
  package let events: EventSink
  /// For work that a protocol starts when it is first used. It ends with the sender.
  package let tasks: TaskScope = TaskScope()
  /// Whom it calls.
  let role: Role
  /// Kept once the user has been told why a radio cannot be used, however many searches follow.
  package let radioWarning: Promise<Void> = Promise()
  /// The IDs that it has been asked to reach, whose tokens it can recognise like those of known devices.
  let sought: Locked<Set<DeviceID>> = Locked([])

  private let latest: Locked<KnownDevices> = Locked(KnownDevices())

  init(device: LocalDevice, options: Sender.Options, calling role: Role, events: EventSink) {
    self.role = role
    self.device = device
    self.options = options
    self.events = events
  }

  /// The devices of the sender's protocols, as they were stored at the last `refresh`.
  var known: KnownDevices { latest.withLock { $0 } }

  func refresh() async throws {
    let stored = try await device.knownDevices.load().restricted(to: options.protocols.map(\.name))
    latest.withLock { $0 = stored }
  }

  func recognising(_ other: RemoteDevice) -> RemoteDevice { known.recognising(other, ownID: device.id) }

  /// The device that has answered `dial`, with what is known of it and of the address that led to it.
  func recognising(_ other: RemoteDevice, answering dial: Dial) -> RemoteDevice {
    var peer = recognising(other)
    if let written = dial.written { peer.predecessor = known.predecessor(of: peer, at: written) }
    return peer
  }

  /// Stores a peer's key, name and address, if they are news. A failure does not stop the request.
  func remember(_ peer: RemoteDevice, writtenAs written: PeerSelector?) async {
    func change(_ known: inout KnownDevices) { known.remember(peer, as: role, writtenAs: written) }
    var changed = known
    change(&changed)
    guard changed != known else { return }
    do {
      try await device.knownDevices.update(change)
    } catch is CancellationError {
    } catch {
      events.send(.notice("\(peer) is not remembered: \(error)"))
    }
  }
}
