import NearbySystem
import NearbyTransfer

/// A stream, read once and copied to several recipients.
///
/// Nothing is kept on disk, so the slowest recipient sets the pace once it lags by `streamLag` pieces.
final class SharedInput: Sendable {
  /// One recipient's view of the input.
  final class Branch: Sendable {
    fileprivate let pieces: Mailbox<[UInt8]> = Mailbox(capacity: CommandLimits.streamLag)
    private let rest: Locked<ArraySlice<UInt8>> = Locked([])

    /// Returns 0 at the end of input.
    func read(into buffer: UnsafeMutableRawBufferPointer) async throws -> Int {
      var piece = rest.withLock { $0 }
      if piece.isEmpty { piece = try await pieces.next()?[...] ?? [] }
      let count = min(piece.count, buffer.count)
      piece.prefix(count).withUnsafeBytes { buffer.copyMemory(from: $0) }
      rest.withLock { $0 = piece.dropFirst(count) }
      return count
    }

    /// Says that this recipient wants no more, so that it holds up nobody.
    func close() { pieces.finish(throwing: CancellationError()) }
  }

  let branches: [Branch]

  init(branches count: Int) {
    branches = (0..<count).map { _ in Branch() }
  }

  /// Copies until the input ends or the task is cancelled.
  func pump(from read: Source.Stream.Reader) async {
    let result = await Result(awaiting: {
      try await withOwnThread(named: "input") {
        let buffer = Buffer(capacity: CommandLimits.streamPiece)
        while case let count = try await read(buffer.bytes), count > 0 {
          let piece = Array(buffer[0..<count])
          for branch in branches { try? await branch.pieces.send(piece) }
          try Task.checkCancellation()
        }
      }
    })
    for branch in branches {
      if case .failure(let error) = result { branch.pieces.finish(throwing: error) }
      branch.pieces.finish()
    }
  }
}
