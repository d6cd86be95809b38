import CLinux
import Glibc

/// Lets a thread that serves one connection sleep until it is woken or the other end hangs up.
package final class HangUpWaiter: Sendable {
  /// `POLLRDHUP`, which Swift does not import.
  private static let peerClosed: Int16 = 0x2000

  private let socket: Int32
  private let wakeUps: (output: Descriptor, input: Descriptor)

  /// `socket` belongs to the caller, who keeps it open during every `wait`.
  package init(watching socket: Int32) throws(SystemError) {
    var ends: [Int32] = [-1, -1]
    let type = Int32(SOCK_STREAM.rawValue | SOCK_NONBLOCK.rawValue | SOCK_CLOEXEC.rawValue)
    try checked("socketpair") { socketpair(AF_UNIX, type, 0, &ends) }
    self.socket = socket
    wakeUps = (Descriptor(owning: ends[0]), Descriptor(owning: ends[1]))
  }

  /// Ends the present `wait`, or else the next.
  package func wake() { try? wakeUps.input.write([0]) }

  /// Blocks. Returns false when the other end has hung up, or the socket has been shut down.
  package func wait() -> Bool {
    var watched = [
      pollfd(fd: wakeUps.output.raw, events: Int16(POLLIN), revents: 0),
      pollfd(fd: socket, events: Self.peerClosed, revents: 0),
    ]
    guard (try? checked("poll") { poll(&watched, 2, -1) }) != nil, watched[0].revents != 0 else {
      return false
    }
    withUnsafeTemporaryAllocation(byteCount: 256, alignment: 1) { _ = try? wakeUps.output.read(into: $0) }
    return true
  }
}
