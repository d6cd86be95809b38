import NearbySystem

/// Reads lines from a pipe or a file, without blocking the cooperative pool.
final class PipedInput: Sendable {
  private let descriptor: Descriptor
  private let lines: Locked<LineSplitter> = Locked(LineSplitter())

  init(_ descriptor: Descriptor) {
    self.descriptor = descriptor
  }

  func readLine() async throws -> String? {
    while true {
      if let line = lines.withLock({ $0.next() }) { return line }
      let chunk = try await readChunk()
      guard !chunk.isEmpty else { return lines.withLock { $0.finish() } }
      lines.withLock { $0.append(chunk) }
    }
  }

  /// Input that is closed or unreadable has ended.
  private func readChunk() async throws -> [UInt8] {
    let cancellation = try WakeUp()
    return try await withTaskCancellationHandler {
      try await withOwnThread(named: "input") {
        Descriptor.waitForInput(on: [descriptor, cancellation.descriptor])
        try Task.checkCancellation()
        return (try? descriptor.readChunk()) ?? []
      }
    } onCancel: {
      cancellation.raise()
    }
  }
}

/// Cuts arriving bytes into lines, dropping the CR of a CRLF and a byte order mark.
struct LineSplitter {
  private var buffer: ArraySlice<UInt8> = []

  mutating func append(_ bytes: [UInt8]) {
    buffer = ArraySlice(Array(buffer) + bytes)
  }

  mutating func next() -> String? {
    guard let end = buffer.firstIndex(of: UInt8(ascii: "\n")) else {
      return buffer.count < TerminalLimits.pipedLineLength ? nil : finish()
    }
    defer { buffer = buffer[(end + 1)...] }
    return Self.decode(buffer[..<end])
  }

  /// The last line, if it had no line break.
  mutating func finish() -> String? {
    defer { buffer = [] }
    return buffer.isEmpty ? nil : Self.decode(buffer)
  }

  private static func decode(_ bytes: ArraySlice<UInt8>) -> String {
    let line = bytes.starts(with: "\u{FEFF}".utf8) ? bytes.dropFirst(3) : bytes
    return String(decoding: line.last == UInt8(ascii: "\r") ? line.dropLast() : line, as: UTF8.self)
  }
}
