import Nearby
import NearbySystem

/// The pipes of `Medium.bluetooth`.
struct ChannelTransport: PipeTransport {
  func dial(_ address: PeerAddress) throws -> any BytePipe {
    guard let route = address.detail as? ChannelRoute else {
      throw NearbyError(.invalidArgument, "\(address) is not where a browser found a peer")
    }
    let socket = try BluetoothSocket.connecting(
      to: route.device, psm: route.psm, from: route.adapter, receiveMTU: BluetoothLimits.receiveMTU)
    return try ChannelPipe(socket, along: route)
  }

  func listen(as options: AdvertiserOptions) -> any PipeListener { ChannelListener() }
}

/// Where there can be no channels, it has the port 0 and takes nothing, so that the network can still be used.
private final class ChannelListener: PipeListener {
  let port: UInt16
  private let socket: BluetoothSocket?
  private let watch: Locked<Poller.Watch?> = Locked(nil)

  init() {
    let listening = try? BluetoothSocket.listening(receiveMTU: BluetoothLimits.receiveMTU)
    (socket, port) = (listening?.0, listening?.psm ?? 0)
  }

  func start(_ handler: @escaping @Sendable () -> Void) throws {
    guard let socket else { return }
    try watch.withLock { $0 = try Poller.watch(socket.descriptor, for: .readable) { _ in handler() } }
  }

  func rearm() { watch.withLock { $0 }?.rearm() }

  func accept() throws -> (any BytePipe)? {
    while let (socket, device) = try socket?.accept() {
      let route = ChannelRoute(device: device, psm: 0, adapter: .any)
      guard let pipe = try? ChannelPipe(socket, along: route) else { continue }
      Connections.noteVisit(of: device)
      return pipe
    }
    return nil
  }

  func close() { watch.withLock { $0.take() }?.cancel() }
}
