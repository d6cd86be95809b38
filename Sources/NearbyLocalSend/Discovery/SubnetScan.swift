import NearbySystem

/// Finds devices where multicast does not pass, as the apps do: by trying their port on each neighbour.
enum SubnetScan {
  /// The other IPv4 addresses that share both a subnet and a /24 with one of `interfaces`.
  static func neighbours(on interfaces: [NetworkInterface]) -> [SocketAddress] {
    let subnets = interfaces.flatMap(\.subnets).filter {
      $0.address.family == .ipv4 && !$0.address.isLoopback
    }
    var seen = Set(subnets.map(\.address.ip))
    return subnets.flatMap { subnet in
      (1...254 as ClosedRange<UInt8>)
        .compactMap {
          SocketAddress(ip: subnet.address.ip.prefix(3) + [$0], port: LocalSendDevice.defaultPort)
        }
        .filter { subnet.contains($0) && seen.insert($0.ip).inserted }
    }
  }

  /// Calls `visit`, several at once, with each address that takes a connection.
  static func run(over addresses: [SocketAddress], visit: @escaping @Sendable (SocketAddress) async -> Void)
    async
  {
    await withTaskGroup(of: Void.self) { group in
      for (index, address) in addresses.enumerated() where !Task.isCancelled {
        if index >= LocalSendLimits.probesAtOnce { await group.next() }
        group.addTask {
          let connection: Void? = try? await withTimeout(LocalSendLimits.probeTime) {
            try await connect(to: address)
          }
          if connection != nil { await visit(address) }
        }
      }
    }
  }

  private static func connect(to address: SocketAddress) async throws {
    let socket = try Socket.connecting(to: address)
    try await Poller.wait(for: .writable, on: socket.descriptor)
    // A connection that failed counts as writable too, and tells its error to the first call.
    _ = try socket.send(UnsafeRawBufferPointer(start: nil, count: 0))
  }
}
