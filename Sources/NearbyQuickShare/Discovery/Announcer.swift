import Nearby
import NearbyRadio
import NearbyService
import NearbySystem

/// Makes a receiver appear to Quick Share.
struct Announcer: Sendable {
  let port: UInt16
  let options: DiscoveryOptions
  let context: ReceivingContext

  /// Runs until the task is cancelled. Each run has an ID of its own, so two cannot be linked by it.
  func run() async {
    let (id, info) = (EndpointID.random(), EndpointInfo(name: context.device.name).encoded)
    let (changes, searches) = (Mailbox<Void>(capacity: 1), Mailbox<Void>(capacity: 1))
    async let _: Void = options.usesRadio ? SenderBeacon.listen { searches.offer(()) } : ()
    do {
      let monitor = try InterfaceMonitor { changes.offer(()) }
      while !Task.isCancelled {
        let place = place
        try await cancelling {
          try await announce(Advertisement.service(endpointID: id, info: info, at: place), until: searches)
        } when: {
          while try await changes.next() != nil, !monitor.takeChange() || self.place == place {}
        }
      }
    } catch is CancellationError {
    } catch {
      context.events.send(.notice("Quick Share devices will not find this receiver: \(error)"))
    }
  }

  /// Android can miss a receiver that was announced before it began to look, so each of the `searches` ends this.
  private func announce(_ service: ForeignService, until searches: Mailbox<Void>) async throws {
    try await cancelling {
      try await service.announce(at: port, options: options)
    } when: {
      try await Task.sleep(for: QuickShareLimits.renewalPause)
      _ = try await searches.next()
    }
  }

  /// The record is the same on every network, so it leaves out what differs between them.
  private var place: Advertisement.Place {
    let usable = (try? options.usableInterfaces()) ?? []
    let hosts = usable.flatMap(\.addresses).filter { $0.family == .ipv4 && !$0.isLoopback }
    let frequencies = usable.compactMap { try? WirelessRadio(interface: $0.name)?.frequency }
    return Advertisement.Place(
      host: hosts.count == 1 ? hosts[0].host : nil, frequency: frequencies.count == 1 ? frequencies[0] : nil)
  }
}
