import NearbySystem

/// The pipes of `Medium.ip`.
struct TCPTransport: PipeTransport {
  func dial(_ address: PeerAddress) throws -> any BytePipe {
    guard let ip = address.socketAddress else {
      throw NearbyError(.invalidArgument, "\(address) is no IP address")
    }
    return try TCPPipe(.connecting(to: ip), to: ip)
  }

  func listen(as options: AdvertiserOptions) throws -> any PipeListener {
    do {
      return TCPListener(try .bound(.tcp, port: options.port))
    } catch {
      guard error.code == .addressInUse && options.fallsBackToFreePort else {
        throw NearbyError(
          error.code == .addressInUse ? .portInUse : .systemFailure,
          "cannot listen on port \(options.port): \(error)", cause: error)
      }
      return try listen(as: AdvertiserOptions(port: 0))
    }
  }
}

private final class TCPPipe: BytePipe {
  let remoteAddress: PeerAddress
  private let socket: Socket
  private let watch: Locked<Poller.Watch?> = Locked(nil)

  init(_ socket: Socket, to address: SocketAddress) throws {
    self.socket = socket
    remoteAddress = PeerAddress(address)
    try socket.favourLatency(unsentLimit: Limits.unsentInKernel)
  }

  var localIP: SocketAddress? { socket.localAddress }

  var traffic: PipeTraffic {
    let packets = socket.packetCounts
    return PipeTraffic(
      undeliveredBytes: socket.unacknowledgedCount, receivedPackets: packets.received,
      acknowledgedPackets: packets.acknowledged)
  }

  func start(_ handler: @escaping @Sendable (Poller.Readiness) -> Void) throws {
    try watch.withLock {
      $0.take()?.cancel()
      $0 = try Poller.watch(socket.descriptor, for: [.readable, .writable], handler: handler)
    }
  }

  func rearm() { watch.withLock { $0 }?.rearm() }

  func send(_ bytes: UnsafeRawBufferPointer) throws -> Int? { try socket.send(bytes) }

  func receive(into buffer: UnsafeMutableRawBufferPointer) throws -> Int? { try socket.receive(into: buffer) }

  func finishSending() { socket.finishSending() }

  func close() { watch.withLock { $0.take() }?.cancel() }
}

private final class TCPListener: PipeListener {
  let port: UInt16
  private let socket: Socket
  private let watch: Locked<Poller.Watch?> = Locked(nil)

  init(_ socket: Socket) {
    self.socket = socket
    port = socket.localAddress?.port ?? 0
  }

  func start(_ handler: @escaping @Sendable () -> Void) throws {
    try watch.withLock { $0 = try Poller.watch(socket.descriptor, for: .readable) { _ in handler() } }
  }

  func rearm() { watch.withLock { $0 }?.rearm() }

  func accept() throws -> (any BytePipe)? {
    while let (socket, address) = try socket.accept() {
      if let pipe = try? TCPPipe(socket, to: address) { return pipe }
    }
    return nil
  }

  func close() { watch.withLock { $0.take() }?.cancel() }
}
