import Nearby
import NearbySystem

/// The trusted devices that answer beyond a router, where discovery does not reach.
final class DistantDevices: Sendable {
  private let context: SendingContext
  private let onChange: @Sendable () -> Void
  /// By the address that was tried.
  private let found: Locked<[PeerAddress: RemoteDevice]> = Locked([:])

  init(in context: SendingContext, onChange: @escaping @Sendable () -> Void) {
    (self.context, self.onChange) = (context, onChange)
  }

  /// `discovered`, and then those that it lacks.
  func added(to discovered: [RemoteDevice]) -> [RemoteDevice] {
    let distant = found.withLock { $0 }.sorted { $0.key.description < $1.key.description }.map(\.value)
    return distant.reduce(into: discovered) { all, device in
      let isListed = all.contains {
        $0.id == device.id && ($0.instance ?? device.instance) == device.instance
      }
      if !isListed { all.append(device) }
    }
  }

  /// Asks after them at their last addresses, until the task is cancelled.
  func run() async {
    repeat {
      let leads = leads
      found.withLock { $0 = $0.filter { address, _ in leads.contains { $0.address == address } } }
      await withDiscardingTaskGroup { group in
        for (id, address) in leads { group.addTask { await self.ask(after: id, at: address) } }
      }
      guard (try? await Task.sleep(for: ServiceLimits.distantPause)) != nil else { return }
      try? await context.refresh()
    } while !Task.isCancelled
  }

  private var leads: [(id: DeviceID, address: PeerAddress)] {
    let known = context.role == .receiver ? context.known : context.known.atPort(context.role.defaultPort)
    let chosen = context.options.discovery.interfaces
    return known.entries.filter { $0.isTrusted && $0.protocolName == .nearby }
      .flatMap { entry in entry.lastAddresses.map { (id: entry.id, address: $0) } }
      .filter { $0.address.routedInterface.map { chosen.isEmpty || chosen.contains($0.name) } ?? false }
      .suffix(ServiceLimits.distantDevices)
  }

  private func ask(after id: DeviceID, at address: PeerAddress) async {
    // A key of its own, since on another network the address is a stranger's.
    let device = try? await withProbe(
      LocalPeer(name: "browser"), to: Destination(addresses: [address], id: id),
      timeout: ServiceLimits.shortestDial
    ) { $0.isListed ? context.known.naming(RemoteDevice($0.peer, at: [$0.address])) : nil }
    found.withLock { if device != nil || $0[address]?.id == id { $0[address] = device } }
    onChange()
  }
}

extension PeerAddress {
  /// The interface by which it is reached, if that takes a router.
  fileprivate var routedInterface: NetworkInterface? {
    guard let ip = socketAddress, let interface = NetworkInterface.leading(to: ip) else { return nil }
    // Discovery does not run in a tunnel either.
    return interface.isOnLink(ip) && !interface.flags.contains(.pointToPoint) ? nil : interface
  }
}

extension KnownDeviceStore {
  /// Remembers the way back to a trusted device that has called from beyond a router. Failing costs only that.
  func noteCall(by invitation: Invitation) async {
    let id = invitation.peer.id
    guard invitation.address.routedInterface != nil,
      let address = PeerAddress(host: invitation.address.host, port: Role.receiver.defaultPort)
    else { return }
    try? await update { known in
      for index in known.entries.indices where known.entries[index].id == id {
        known.entries[index].wayBack = address
      }
    }
  }
}
