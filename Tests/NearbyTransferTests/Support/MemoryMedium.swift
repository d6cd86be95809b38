import Nearby
import NearbySystem

/// A radio in memory: small packets, no half-close, no IP address, and advertisements that hold only a port.
final class MemoryMedium: PipeTransport, DiscoverySource {
  /// The default of an L2CAP channel.
  static let mtu = 672

  private let listeners = Locked<[UInt16: MemoryListener]>([:])
  private let advertisedPorts = Monitor<Set<UInt16>>([])
  private let pace: Duration?
  /// The bytes that have crossed it.
  let byteCount = Locked(0)

  /// With a `pace`, each direction of a pipe carries one packet in that time.
  init(pace: Duration? = nil) { self.pace = pace }

  var medium: Medium { Medium(name: "memory", transport: self, discovery: self) }

  func address(_ port: UInt16) -> PeerAddress { PeerAddress(medium: "memory", host: "adapter", port: port) }

  func dial(_ address: PeerAddress) throws -> any BytePipe {
    guard let listener = listeners.withLock({ $0[address.port] }) else {
      throw SystemError("connect", .connectionRefused)
    }
    let (there, back) = (Lane(), Lane())
    listener.add(
      MemoryPipe(
        remoteAddress: self.address(0), outgoing: back, incoming: there, byteCount: byteCount, pace: pace))
    return MemoryPipe(
      remoteAddress: address, outgoing: there, incoming: back, byteCount: byteCount, pace: pace)
  }

  func listen(as options: AdvertiserOptions) -> any PipeListener {
    listeners.withLock { listeners in
      let listener = MemoryListener(port: UInt16(128 + listeners.count))
      listeners[listener.port] = listener
      return listener
    }
  }

  func announce(_ announcement: Announcement) async {
    let port = announcement.port
    await announcement.follow { info in
      advertisedPorts.update { _ = info == nil ? $0.remove(port) : $0.update(with: port) }
      return nil
    }
    advertisedPorts.update { _ = $0.remove(port) }
  }

  func browse(into feed: Browser.Feed) async {
    var heard: Set<UInt16> = []
    while (try? await advertisedPorts.waitUntil { [heard] in $0 != heard }) != nil {
      heard = advertisedPorts.read { $0 }
      var peers: [DiscoveredPeer] = []
      for addresses in heard.map({ [address($0)] }) {
        let peer = try? await withProbe(
          LocalPeer(name: "scanner"), to: Destination(addresses: addresses), over: [medium]
        ) { $0.peer }
        if let peer { peers.append(DiscoveredPeer(peer: peer, info: [:], addresses: addresses)) }
      }
      feed.show(peers)
    }
  }
}

/// Calls a handler from a task of its own, once for any number of signals.
private final class Signaller: Sendable {
  private let signals = AsyncStream<Void>.makeStream(bufferingPolicy: .bufferingNewest(1))

  func start(pace: Duration? = nil, _ handler: @escaping @Sendable () -> Void) {
    signal()
    Task { [stream = signals.stream] in
      for await _ in stream {
        if let pace { try await Task.sleep(for: pace) }
        handler()
      }
    }
  }

  func signal() { signals.continuation.yield() }

  func stop() { signals.continuation.finish() }
}

/// One direction of a pipe.
private final class Lane: Sendable {
  let packets = Locked<[[UInt8]]>([])
  /// Whether the reader may take a packet of a paced pipe.
  let isDue = Locked(false)
  let isClosed = Locked(false)
  let reader = Signaller()
}

private struct MemoryPipe: BytePipe {
  let remoteAddress: PeerAddress
  let outgoing: Lane
  let incoming: Lane
  let byteCount: Locked<Int>
  let pace: Duration?

  var localIP: SocketAddress? { nil }

  var traffic: PipeTraffic { PipeTraffic(undeliveredBytes: outgoing.packets.withLock { $0.joined().count }) }

  func start(_ handler: @escaping @Sendable (Poller.Readiness) -> Void) {
    incoming.reader.start(pace: pace) {
      incoming.isDue.withLock { $0 = true }
      handler([.readable, .writable])
    }
  }

  func rearm() { incoming.reader.signal() }

  func send(_ bytes: UnsafeRawBufferPointer) throws -> Int? {
    guard !outgoing.isClosed.withLock({ $0 }) else { throw SystemError("send", .brokenPipe) }
    defer { outgoing.reader.signal() }
    return outgoing.packets.withLock { packets in
      guard packets.count < 8 else { return nil }
      packets.append(Array(bytes.prefix(MemoryMedium.mtu)))
      return packets.last?.count
    }
  }

  func receive(into buffer: UnsafeMutableRawBufferPointer) throws -> Int? {
    guard pace == nil || incoming.isDue.withLock({ exchange(&$0, with: false) }) else { return nil }
    let isClosed = incoming.isClosed.withLock { $0 }
    guard let packet = incoming.packets.withLock({ $0.isEmpty ? nil : $0.removeFirst() }) else {
      // A channel ends with an error, never with a clean end.
      if isClosed { throw SystemError("recv", .brokenPipe) }
      return nil
    }
    buffer.copyBytes(from: packet)
    byteCount.withLock { $0 += packet.count }
    rearm()
    outgoing.reader.signal()
    return packet.count
  }

  func finishSending() {}

  func close() {
    for lane in [outgoing, incoming] { lane.isClosed.withLock { $0 = true } }
    outgoing.reader.signal()
    incoming.reader.stop()
  }
}

private final class MemoryListener: PipeListener {
  let port: UInt16
  private let waiting = Locked<[MemoryPipe]>([])
  private let signaller = Signaller()

  init(port: UInt16) { self.port = port }

  func add(_ pipe: MemoryPipe) {
    waiting.withLock { $0.append(pipe) }
    rearm()
  }

  func start(_ handler: @escaping @Sendable () -> Void) { signaller.start(handler) }

  func rearm() { signaller.signal() }

  func accept() -> (any BytePipe)? { waiting.withLock { $0.popLast() } }

  func close() { signaller.stop() }
}
