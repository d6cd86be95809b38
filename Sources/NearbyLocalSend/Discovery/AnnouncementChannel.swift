import Nearby
import NearbySystem

/// LocalSend's multicast groups, on every interface that discovery uses, as those come and go.
final class AnnouncementChannel: Sendable {
  enum Event: Sendable {
    /// There is an interface on which nothing has been announced yet.
    case joined
    case heard(DeviceInfo, from: SocketAddress)
  }

  private enum Input: Sendable {
    case interfacesChanged
    case datagram([UInt8], from: SocketAddress)
  }

  private struct Membership {
    let socket: Socket
    let group: SocketAddress
    let watch: Poller.Watch
  }

  private static let groups: [SocketAddress] = ["224.0.0.167", "ff12::fd3a:e420"].compactMap {
    SocketAddress(host: $0, port: LocalSendDevice.defaultPort)
  }

  private let options: DiscoveryOptions
  private let inputs: Mailbox<Input> = Mailbox(capacity: LocalSendLimits.queuedDatagrams)
  private let memberships: Locked<[NetworkInterface: [Membership]]> = Locked([:])

  init(options: DiscoveryOptions) { self.options = options }

  /// Reports what happens until the task is cancelled. `handle` must not wait.
  func listen(_ handle: (Event) -> Void) async {
    let monitor = try? InterfaceMonitor { [inputs] in inputs.offer(.interfacesChanged) }
    func usable() -> [NetworkInterface] { (try? options.usableInterfaces()) ?? [] }
    defer { use([]) }
    if use(usable()) { handle(.joined) }
    while !Task.isCancelled, let input = try? await inputs.next() {
      // A full mailbox loses the monitor's signal, so every turn looks.
      if monitor?.takeChange() == true, use(usable()) { handle(.joined) }
      if case .datagram(let bytes, let source) = input, let info = try? DeviceInfo(json: bytes),
        options.exposure.covers(Exposure.Origin(of: PeerAddress(source)))
      {
        handle(.heard(info, from: source))
      }
    }
  }

  func send(_ info: DeviceInfo) {
    let bytes = info.json
    // An interface may have joined another network since `listen` last looked.
    let usable = (try? options.usableInterfaces()) ?? []
    for membership in memberships.withLock({ all in usable.flatMap { all[$0] ?? [] } }) {
      membership.socket.offer(datagram: bytes, to: membership.group)
    }
  }

  /// Joins the groups on exactly these interfaces, and returns whether any of them is new.
  @discardableResult
  private func use(_ interfaces: [NetworkInterface]) -> Bool {
    let earlier = memberships.withLock { $0 }
    var current: [NetworkInterface: [Membership]] = [:]
    for interface in interfaces {
      current[interface] = earlier[interface] ?? Self.groups.compactMap { try? join($0, on: interface) }
    }
    memberships.withLock { $0 = current }
    for (interface, left) in earlier where current[interface] == nil {
      for membership in left { membership.watch.cancel() }
    }
    return interfaces.contains { earlier[$0] == nil }
  }

  private func join(_ group: SocketAddress, on interface: NetworkInterface) throws -> Membership? {
    guard interface.addresses.contains(where: { $0.family == group.family }) else { return nil }
    let socket = try Socket(.udp, group.family)
    try socket.sendMulticast(through: interface, hopLimit: 1)
    try socket.join(group, on: interface)
    let watch = try Poller.watch(socket.descriptor, for: .readable) { [inputs] _ in
      let buffer = Buffer(capacity: LocalSendLimits.descriptionBytes)
      // A flood must not hold the poller. What is left waits for the next datagram.
      for _ in 0..<LocalSendLimits.queuedDatagrams * 8 {
        guard let (count, source) = socket.receive(datagramInto: buffer.bytes) else { return }
        // An announcement gets its source called, so a forged one must not point beyond the link.
        if interface.isOnLink(source) { inputs.offer(.datagram(Array(buffer[0..<count]), from: source)) }
      }
    }
    return Membership(socket: socket, group: group, watch: watch)
  }
}
