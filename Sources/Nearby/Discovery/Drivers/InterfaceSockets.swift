import NearbySystem

/// The multicast DNS sockets of one interface, for each IP version that it has an address of.
final class InterfaceSockets {
  private struct Endpoint {
    let socket: Socket
    let watch: Poller.Watch
    let isOneShot: Bool
  }

  private let interface: NetworkInterface
  private let waker: DriverWaker
  private var endpoints: [Endpoint] = []
  private var hasTriedToJoin: Bool = false

  /// Why the group could be joined with neither IP version.
  private(set) var problem: NearbyError?

  init(on interface: NetworkInterface, waker: DriverWaker) {
    self.interface = interface
    self.waker = waker
  }

  deinit {
    for endpoint in endpoints { endpoint.watch.cancel() }
  }

  /// Starts to take part in multicast DNS, unless that has been done.
  func joinGroup() {
    guard !hasTriedToJoin else { return }
    hasTriedToJoin = true
    guard let error = open(isOneShot: false) else { return }
    problem = NearbyError(
      .systemFailure, "cannot use UDP port \(MulticastDNS.port) on \(interface.name) for discovery: \(error)",
      cause: error)
  }

  /// A packet that cannot be sent is as good as lost, which the protocol allows for.
  func send(_ outgoing: OutgoingDNSMessage) {
    let (message, isOneShot, asker): (DNSMessage, Bool, SocketAddress?) =
      switch outgoing {
      case .multicast(let message): (message, false, nil)
      case .oneShot(let message): (message, true, nil)
      case .reply(let message, let asker): (message, false, asker)
      }
    if isOneShot && !endpoints.contains(where: \.isOneShot) { _ = open(isOneShot: true) }
    let packets = message.packets(ofAtMost: DiscoveryLimits.outgoingPacketBytes)
    for endpoint in endpoints where endpoint.isOneShot == isOneShot {
      let destination = asker ?? MulticastDNS.group(endpoint.socket.family)
      guard destination.family == endpoint.socket.family else { continue }
      for packet in packets { endpoint.socket.offer(datagram: packet, to: destination) }
    }
  }

  /// The well-formed messages that have arrived. One-shot replies come first, before any goodbye.
  func receive() -> [IncomingDNSMessage] {
    withUnsafeTemporaryAllocation(byteCount: DiscoveryLimits.incomingPacketBytes, alignment: 1) { buffer in
      let ordered = endpoints.filter(\.isOneShot) + endpoints.filter { !$0.isOneShot }
      return ordered.flatMap { receive(from: $0, into: buffer) }
    }
  }

  private func receive(from endpoint: Endpoint, into buffer: UnsafeMutableRawBufferPointer)
    -> [IncomingDNSMessage]
  {
    var arrived: [IncomingDNSMessage] = []
    for _ in 0..<DiscoveryLimits.packetsPerTurn {
      guard let (count, source) = endpoint.socket.receive(datagramInto: buffer) else { return arrived }
      if let message = try? DNSMessage(decoding: UnsafeRawBufferPointer(rebasing: buffer.prefix(count))) {
        arrived.append(
          IncomingDNSMessage(message: message, source: source, isOneShotReply: endpoint.isOneShot))
      }
    }
    waker.wake()
    return arrived
  }

  /// Returns an error only when no socket could be opened.
  private func open(isOneShot: Bool) -> (any Error)? {
    // Linux has no IPv6 multicast on loopback.
    let families = Set(interface.addresses.map(\.family)).filter {
      $0 == .ipv4 || !interface.flags.contains(.loopback)
    }
    var failures: [any Error] = []
    for family in families {
      do {
        let socket = try Socket(.udp, family)
        try socket.sendMulticast(through: interface, hopLimit: MulticastDNS.hopLimit)
        if !isOneShot { try socket.join(MulticastDNS.group(family), on: interface) }
        let watch = try Poller.watch(socket.descriptor, for: .readable) { [waker] _ in waker.wake() }
        endpoints.append(Endpoint(socket: socket, watch: watch, isOneShot: isOneShot))
      } catch {
        failures.append(error)
      }
    }
    return failures.count == families.count ? failures.first : nil
  }
}
