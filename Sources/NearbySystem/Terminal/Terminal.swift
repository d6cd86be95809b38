import Glibc

/// A descriptor that is known to be a terminal.
package struct Terminal: Sendable {
  package let descriptor: Descriptor

  /// Returns `nil` if `descriptor` is something else, or closed.
  package init?(_ descriptor: Descriptor) {
    guard isatty(descriptor.raw) == 1 else { return nil }
    self.descriptor = descriptor
  }

  /// The terminal that the process was started from, wherever its standard streams lead.
  package static func controlling() -> Terminal? {
    let number = try? checked("open") { open("/dev/tty", O_RDWR | O_CLOEXEC | O_NOCTTY) }
    return number.flatMap { Terminal(Descriptor(owning: $0)) }
  }

  /// A terminal that was never given a size counts as 80 by 24.
  package var size: (columns: Int, rows: Int) {
    var window = winsize()
    _ = ioctl(descriptor.raw, UInt(TIOCGWINSZ), &window)
    return (window.ws_col > 0 ? Int(window.ws_col) : 80, window.ws_row > 0 ? Int(window.ws_row) : 24)
  }

  /// False for a background job, which would be stopped if it read or changed the terminal.
  package var isInForeground: Bool {
    let group = tcgetpgrp(descriptor.raw)
    return group <= 0 || group == getpgrp()
  }

  /// Drops what has been typed but not read.
  package func discardInput() {
    tcflush(descriptor.raw, TCIFLUSH)
  }

  /// What has been typed, without waiting. Returns `nil` at the end of input.
  package func readTyped() -> [UInt8]? {
    guard Descriptor.waitForInput(on: [descriptor], timeout: .zero) else { return [] }
    guard let bytes = try? descriptor.readChunk(), !bytes.isEmpty else { return nil }
    return bytes
  }
}
