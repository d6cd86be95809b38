import Nearby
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
    let changes = Mailbox<Void>(capacity: 1)
    do {
      let monitor = try InterfaceMonitor { changes.offer(()) }
      while !Task.isCancelled {
        let host = host
        try await cancelling {
          try await Advertisement.service(endpointID: id, info: info, host: host)
            .announce(at: port, options: options)
        } when: {
          while try await changes.next() != nil, !monitor.takeChange() || self.host == host {}
        }
      }
    } catch is CancellationError {
    } catch {
      context.events.send(.notice("Quick Share devices will not find this receiver: \(error)"))
    }
  }

  /// The IPv4 address for the record, which is the same on every network. So with several, it is left out.
  private var host: String? {
    let usable = (try? options.usableInterfaces()) ?? []
    let hosts = usable.flatMap(\.addresses).filter { $0.family == .ipv4 && !$0.isLoopback }
    return hosts.count == 1 ? hosts[0].host : nil
  }
}
