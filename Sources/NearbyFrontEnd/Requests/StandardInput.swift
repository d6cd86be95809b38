package import NearbySystem
import NearbyTransfer

/// Standard input as something to send.
package struct StandardInput: Sendable {
  private let signals: SignalTrap?

  package init(signals: SignalTrap?) { self.signals = signals }

  /// Returns 0 at the end of input, but only at a true end.
  @Sendable func read(into buffer: UnsafeMutableRawBufferPointer) async throws -> Int {
    try await guarding(Descriptor.standardInput.readWhenReady)(buffer)
  }

  /// Reads to the end, or until there are more than `limit` bytes.
  func readToEnd(limit: Int) async throws -> [UInt8] {
    var bytes: [UInt8] = []
    let buffer = Buffer(capacity: 64 << 10)
    while bytes.count <= limit, case let count = try await read(into: buffer.bytes), count > 0 {
      bytes += buffer[0..<count]
    }
    return bytes
  }

  /// A reader of any pipe that never takes an interruption for the end.
  ///
  /// Control-C reaches a whole pipeline. The producer's death then looks like the end of input, and can get
  /// here before the cancellation does; a truncated stream would be published as whole.
  func guarding(_ read: @escaping Source.Stream.Reader) -> Source.Stream.Reader {
    { buffer in
      let count = try await read(buffer)
      if count == 0, signals?.first != nil { try await Task.sleep(for: TimeSpan.forever) }
      return count
    }
  }
}
