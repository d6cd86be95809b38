package import NearbySystem

/// A reliable, ordered connection for a link's TLS records. It may move them in pieces of any size.
///
/// No call may block. `receive` can run beside any other call; the rest come one at a time.
package protocol BytePipe: Sendable {
  var remoteAddress: PeerAddress { get }
  /// This end's address, on a medium that has IP addresses.
  var localIP: SocketAddress? { get }
  /// Asked only of a link that is silent or slow.
  var traffic: PipeTraffic { get }

  /// Calls `handler` whenever the pipe becomes ready, or is so already, as `Poller.watch` does: one call
  /// at a time, and never from within a call to the pipe. A handler may call this again, to name its successor.
  func start(_ handler: @escaping @Sendable (Poller.Readiness) -> Void) throws

  /// Has the handler called again if bytes still wait.
  func rearm()

  /// Sends what fits, and returns how much that was, or nil for nothing.
  func send(_ bytes: UnsafeRawBufferPointer) throws -> Int?

  /// Returns nil when nothing has arrived, and 0 at the end. `buffer` has room for 256 KiB.
  func receive(into buffer: UnsafeMutableRawBufferPointer) throws -> Int?

  /// Says that nothing more will be sent. A pipe that has no half-close does nothing.
  func finishSending()

  /// Ends both directions, at the latest when the pipe is released, and lets go of the handler.
  func close()
}

/// What shows that a pipe still moves when nothing can be read from it. Each is zero if there is no telling.
package struct PipeTraffic: Sendable {
  /// The bytes that `send` took and the other end has yet to get.
  let undeliveredBytes: Int
  /// These count on behind a lost packet, which holds up the bytes. They wrap around.
  let receivedPackets: UInt32
  let acknowledgedPackets: UInt32

  package init(undeliveredBytes: Int = 0, receivedPackets: UInt32 = 0, acknowledgedPackets: UInt32 = 0) {
    self.undeliveredBytes = undeliveredBytes
    self.receivedPackets = receivedPackets
    self.acknowledgedPackets = acknowledgedPackets
  }
}

/// Takes the pipes that others dial. Its calls come one at a time, and none may block.
package protocol PipeListener: Sendable {
  /// What dialers must be told besides the host.
  var port: UInt16 { get }

  /// Calls `handler` whenever pipes start to wait, on the terms of `BytePipe.start`.
  func start(_ handler: @escaping @Sendable () -> Void) throws

  /// Has the handler called again if pipes still wait.
  func rearm()

  /// The next pipe, or nil when none waits. It throws only for a lack of descriptors or memory.
  func accept() throws -> (any BytePipe)?

  /// Stops listening, at the latest when the listener is released, and lets go of the handler.
  func close()
}
