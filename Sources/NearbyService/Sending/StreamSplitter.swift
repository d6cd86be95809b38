import NearbySystem
import NearbyTransfer

/// Reads each stream of a source once, and copies it to several recipients.
///
/// Nothing is kept on disk, so the slowest recipient sets the pace once it lags by `streamLag` pieces.
struct StreamSplitter: Sendable {
  /// One recipient's view of one stream.
  private final class Branch: Sendable {
    let pieces: Mailbox<[UInt8]> = Mailbox(capacity: ServiceLimits.streamLag)
    private let rest: Locked<ArraySlice<UInt8>> = Locked([])

    /// Returns 0 at the end of the stream.
    func read(into buffer: UnsafeMutableRawBufferPointer) async throws -> Int {
      var piece = rest.withLock { $0 }
      if piece.isEmpty { piece = try await pieces.next()?[...] ?? [] }
      let count = min(piece.count, buffer.count)
      piece.prefix(count).withUnsafeBytes { buffer.copyMemory(from: $0) }
      rest.withLock { $0 = piece.dropFirst(count) }
      return count
    }

    /// Says that the recipient wants no more, so that it holds up nobody.
    func close() { pieces.finish(throwing: CancellationError()) }
  }

  private let source: Source
  /// None when there is only one recipient, which reads for itself.
  private let streams: [Source.Stream]
  /// By recipient, then by stream.
  private let branches: [[Branch]]

  init(_ source: Source, branches count: Int) {
    let streams = count > 1 ? source.streams : []
    self.source = source
    self.streams = streams
    branches = (0..<count).map { _ in streams.map { _ in Branch() } }
  }

  /// The source as one recipient reads it.
  func source(of recipient: Int) throws -> Source {
    let own = branches[recipient]
    return try source.replacing(
      streams.enumerated().map { position, stream in
        var stream = stream
        stream.read = { buffer in
          // A recipient that has moved on may have left an earlier stream unread.
          for earlier in own[..<position] { earlier.close() }
          return try await own[position].read(into: buffer)
        }
        return stream
      })
  }

  /// Says that a recipient has ended.
  func close(_ recipient: Int) {
    for branch in branches[recipient] { branch.close() }
  }

  /// Copies while `body` runs.
  func pumping(while body: () async -> Void) async {
    await withDiscardingTaskGroup { group in
      for (position, stream) in streams.enumerated() {
        group.addTask { await Self.pump(stream, into: branches.map { $0[position] }) }
      }
      await body()
      group.cancelAll()
    }
  }

  private static func pump(_ stream: Source.Stream, into branches: [Branch]) async {
    var failure: (any Error)?
    do {
      try await withOwnThread(named: "nearby-input") {
        let buffer = Buffer(capacity: ServiceLimits.streamPiece)
        while case let count = try await stream.read(buffer.bytes), count > 0 {
          let piece = Array(buffer[0..<count])
          for branch in branches { try? await branch.pieces.send(piece) }
          try Task.checkCancellation()
        }
      }
    } catch {
      failure = error
    }
    for branch in branches { branch.pieces.finish(throwing: failure) }
  }
}
