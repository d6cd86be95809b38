import Glibc
import Synchronization

/// The one owner of a file descriptor, which is closed with the last reference.
///
/// Whoever uses the number holds a reference, so it cannot be reused under a call in progress.
package final class Descriptor: Sendable {
  package static let standardInput: Descriptor = Descriptor(owning: STDIN_FILENO)
  package static let standardOutput: Descriptor = Descriptor(owning: STDOUT_FILENO)
  package static let standardError: Descriptor = Descriptor(owning: STDERR_FILENO)

  private let number: Atomic<Int32>

  package init(owning number: Int32) { self.number = Atomic(number) }

  deinit { try? close() }

  /// The number, or -1 once closed.
  package var raw: Int32 { number.load(ordering: .relaxed) }

  /// Closes now, to learn of a late write error. No other thread may be using the descriptor.
  package func close() throws(SystemError) {
    let closing = number.exchange(-1, ordering: .relaxed)
    // Linux frees the number even when `close` is interrupted, so it is never retried.
    guard closing >= 0, Glibc.close(closing) == -1, errno != EINTR else { return }
    throw SystemError("close", SystemError.Code(rawValue: errno))
  }

  /// Reads once. Returns 0 at the end of input.
  package func read(into buffer: UnsafeMutableRawBufferPointer) throws(SystemError) -> Int {
    try checked("read") { Glibc.read(raw, buffer.baseAddress, buffer.count) }
  }

  /// Blocks until all of `bytes` are written, also where whoever shares the descriptor made it non-blocking.
  package func write(_ bytes: UnsafeRawBufferPointer) throws(SystemError) {
    guard let start = bytes.baseAddress else { return }
    var done = 0
    while done < bytes.count {
      do {
        done += try checked("write") { Glibc.write(raw, start + done, bytes.count - done) }
      } catch {
        guard error.code == .wouldBlock else { throw error }
        var entry = pollfd(fd: raw, events: Int16(POLLOUT), revents: 0)
        try checked("poll") { poll(&entry, 1, -1) }
      }
    }
  }

  package func write(_ bytes: [UInt8]) throws {
    try bytes.withUnsafeBytes { try write($0) }
  }
}
