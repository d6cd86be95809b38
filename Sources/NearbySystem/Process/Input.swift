import Glibc

// What a user hands to a command may be a pipe or a terminal as well as a file, so it is read in order.

extension Descriptor {
  /// Opens whatever `path` leads to, for reading.
  package convenience init(reading path: BytePath) throws(SystemError) {
    self.init(owning: try path.checked("open") { open($0, O_RDONLY | O_CLOEXEC | O_NOCTTY) })
  }

  package var isRegularFile: Bool {
    var status = stat()
    return fstat(raw, &status) == 0 && status.st_mode & S_IFMT == S_IFREG
  }

  /// Blocks until the input ends.
  ///
  /// - Throws: `fileTooLarge` past `limit` bytes.
  package func readToEnd(limit: Int) throws -> [UInt8] {
    var contents: [UInt8] = []
    while case let chunk = try readChunk(), !chunk.isEmpty {
      contents += chunk
      guard contents.count <= limit else { throw SystemError("read", .fileTooLarge) }
    }
    return contents
  }

  /// Reads once from a blocking descriptor, but waits for input in a way that cancellation ends.
  package func readWhenReady(into buffer: UnsafeMutableRawBufferPointer) async throws -> Int {
    while !Descriptor.waitForInput(on: [self], timeout: .zero) {
      try await Poller.wait(for: .readable, on: self)
    }
    return try read(into: buffer)
  }
}
