import Nearby
import NearbySystem
import NearbyTransfer

/// A stream's bytes, kept in a temporary file that has no name, so that nothing is left if the process dies.
struct SpooledStream: Sendable {
  private(set) var size: UInt64 = 0
  private let file: File
  private let position: Locked<UInt64> = Locked(0)

  /// Reads `stream` to its end. It blocks.
  init(_ stream: Source.Stream) async throws {
    // /tmp is often in memory.
    let folder = CurrentProcess.environment("TMPDIR").map(BytePath.init) ?? "/var/tmp"
    let path = folder.appending("nearby-\([UInt8].random(count: 8).hex)")
    func storing<Value>(_ body: () throws -> Value) throws -> Value {
      do {
        return try body()
      } catch {
        throw NearbyError(
          .systemFailure, "cannot keep \(stream.name) in \(folder): \(error); set TMPDIR", cause: error)
      }
    }
    let file = try storing { try Folder.current.createFile(path, permissions: 0o600) }
    try storing { try Folder.current.removeFile(path) }
    self.file = file
    let buffer = Buffer(capacity: LocalSendLimits.blockBytes)
    while case let count = try await stream.read(buffer.bytes), count > 0 {
      try storing { [size] in try file.write(UnsafeRawBufferPointer(buffer[0..<count]), at: size) }
      size += UInt64(count)
    }
  }

  @Sendable func read(into buffer: UnsafeMutableRawBufferPointer) throws -> Int {
    try position.withLock { position in
      let count = try file.read(into: buffer, at: position)
      position += UInt64(count)
      return count
    }
  }
}
