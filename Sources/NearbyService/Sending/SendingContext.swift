import Nearby
package import NearbySystem

/// What every way out of one sender shares.
package struct SendingContext: Sendable {
  package let device: LocalDevice
  package let options: Sender.Options
  package let events: EventSink
  /// For work that a protocol starts when it is first used. It ends with the sender.
  package let tasks: TaskScope = TaskScope()
  /// Kept once the user has been told why a radio cannot be used, however many searches follow.
  let radioWarning: Promise<Void> = Promise()

  private let latest: Locked<KnownDevices> = Locked(KnownDevices())

  init(device: LocalDevice, options: Sender.Options, events: EventSink) {
    self.device = device
    self.options = options
    self.events = events
  }

  /// The devices of the sender's protocols, as they were stored at the last `refresh`.
  var known: KnownDevices { latest.withLock { $0 } }

  func refresh() async throws {
    let stored = try await device.knownDevices.load().restricted(to: options.protocols.map(\.name))
    latest.withLock { $0 = options.callsSharers ? stored.atPort(ShareProtocol.defaultPort) : stored }
  }

  func recognising(_ other: RemoteDevice) -> RemoteDevice { known.recognising(other, ownID: device.id) }

  /// Stores a receiver's key, name and address, if they are news. A failure does not stop the transfer.
  func remember(_ receiver: RemoteDevice) async {
    // A device that also speaks our protocol keeps its name free for that key.
    guard let id = receiver.id, !receiver.addresses.isEmpty, receiver.nearbyID == nil else { return }
    // A radio's address is of use only to the browser that found it.
    let address = receiver.addresses.first { $0.socketAddress != nil }
    func change(_ known: inout KnownDevices) {
      known.remember(id, named: receiver.name, at: address, by: receiver.protocolName)
    }
    var changed = known
    change(&changed)
    guard changed != known else { return }
    do {
      try await device.knownDevices.update(change)
    } catch is CancellationError {
    } catch {
      events.send(.notice("\(receiver) is not remembered: \(error)"))
    }
  }
}
