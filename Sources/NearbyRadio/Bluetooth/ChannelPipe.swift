import Nearby
import NearbySystem

/// One L2CAP channel, connected or connecting.
final class ChannelPipe: BytePipe {
  private struct State {
    var watch: Poller.Watch?
    /// Keeps the connection under the channel from being ended.
    var claim: Folder?
    var undeliveredBytes: Int = 0
    /// The kernel reports a channel's end only once, which may be to `send`.
    var sendFailure: (any Error)?
  }

  let remoteAddress: PeerAddress
  private let socket: BluetoothSocket
  private let state: Locked<State>

  init(_ socket: BluetoothSocket, along route: ChannelRoute) throws {
    try socket.limitQueue(to: BluetoothLimits.queueSize)
    self.socket = socket
    remoteAddress = route.address
    state = Locked(State(claim: try Connections.claim(route.device, to: .use)))
  }

  var localIP: SocketAddress? { nil }

  /// The kernel's figure is only a bound, so it may lower the count but never raise it.
  var traffic: PipeTraffic {
    state.withLock { state in
      state.undeliveredBytes = min(state.undeliveredBytes, socket.queuedCountBound)
      return PipeTraffic(undeliveredBytes: state.undeliveredBytes)
    }
  }

  func start(_ handler: @escaping @Sendable (Poller.Readiness) -> Void) throws {
    try state.withLock { state in
      state.watch.take()?.cancel()
      state.watch = try Poller.watch(socket.descriptor, for: [.readable, .writable], handler: handler)
    }
  }

  func rearm() { state.withLock { $0.watch }?.rearm() }

  func send(_ bytes: UnsafeRawBufferPointer) throws -> Int? {
    guard let mtu = socket.sendMTU else { return nil }
    do {
      let sent = try socket.descriptor.send(bytes.part(from: 0, upTo: min(mtu, BluetoothLimits.writeSize)))
      state.withLock { $0.undeliveredBytes += sent ?? 0 }
      return sent
    } catch {
      state.withLock { $0.sendFailure = error }
      rearm()
      throw error
    }
  }

  func receive(into buffer: UnsafeMutableRawBufferPointer) throws -> Int? {
    if let count = try socket.descriptor.receive(into: buffer) { return count }
    if let failure = state.withLock({ $0.sendFailure }) { throw failure }
    return nil
  }

  /// Shutting a channel down would end both directions.
  func finishSending() {}

  func close() { state.withLock { exchange(&$0, with: State()) }.watch?.cancel() }
}
