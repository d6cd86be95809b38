import CTerminal
import Glibc

// The standard streams are shared with other processes, so they cannot be made non-blocking for the
// poller. A thread waits for them with these calls instead.

extension Descriptor {
  /// Blocks until one of `descriptors` can be read without waiting. Returns false if the time runs out.
  @discardableResult
  package static func waitForInput(on descriptors: [Descriptor], timeout: Duration? = nil) -> Bool {
    var entries = descriptors.map { pollfd(fd: $0.raw, events: Int16(POLLIN), revents: 0) }
    let milliseconds = timeout.map { Int32(clamping: Int(max(0, $0 / .milliseconds(1)).rounded(.up))) } ?? -1
    return (try? checked("poll") { poll(&entries, nfds_t(entries.count), milliseconds) }) != 0
  }

  /// Reads once, at most a page. The result is empty at the end of input.
  package func readChunk() throws -> [UInt8] {
    try [UInt8](unsafeUninitializedCapacity: 4096) { buffer, count in
      count = try read(into: UnsafeMutableRawBufferPointer(buffer))
    }
  }
}

/// A flag that ends `Descriptor.waitForInput`, and that any thread or signal handler may raise.
package struct WakeUp: Sendable {
  package let descriptor: Descriptor

  package init() throws(SystemError) {
    descriptor = Descriptor(owning: try checked("eventfd") { eventfd(0, Int32(EFD_CLOEXEC | EFD_NONBLOCK)) })
  }

  package func raise() {
    eventfd_write(descriptor.raw, 1)
  }

  package func lower() {
    var count: eventfd_t = 0
    eventfd_read(descriptor.raw, &count)
  }
}
