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

extension Descriptor {
  /// A second descriptor for one that a C library owns and may close at any time.
  ///
  /// Neither is inherited by programs started from now on.
  package convenience init(duplicating number: Int32) throws(SystemError) {
    try checked("fcntl") { fcntl(number, F_SETFD, FD_CLOEXEC) }
    self.init(owning: try checked("fcntl") { fcntl(number, F_DUPFD_CLOEXEC, 0) })
  }

  /// A second number for the same open file, for a C library that will close it.
  package func duplicateToGiveAway() throws(SystemError) -> Int32 {
    try checked("fcntl") { fcntl(raw, F_DUPFD_CLOEXEC, 0) }
  }
}
