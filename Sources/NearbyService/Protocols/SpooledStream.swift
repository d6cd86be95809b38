import Nearby
import NearbySystem
package import NearbyTransfer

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
    let buffer = Buffer(capacity: FileLimits.blockBytes)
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

extension SendJob {
  /// The source, for a protocol whose offer must state every size: each stream is first read to its end.
  package func sizedSource() async throws -> Source {
    var streams = source.streams.filter { $0.size == nil }
    guard !streams.isEmpty else { return source }
    transfer.report(.waiting(.endOfStream))
    for (index, stream) in streams.enumerated() {
      let spooled = try await withOwnThread(named: "nearby-spool") { try await SpooledStream(stream) }
      (streams[index].size, streams[index].read) = (spooled.size, spooled.read)
    }
    let sized = try source.replacing(streams)
    transfer.update { $0.kind.offer?.byteCount = sized.makeOffer().byteCount }
    return sized
  }
}
