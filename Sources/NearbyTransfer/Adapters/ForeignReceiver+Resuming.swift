import Nearby
import NearbySystem

/// What the inbox holds that may be a file, or its start. The sender confirms it piece by piece.
///
/// The pieces are this side's choice, and the first that differs ends the check, so no sender can read a file by
/// guessing at it.
struct EarlierCopy {
  let copy: OpenCopy
  let length: UInt64
  /// Otherwise it is a finished file of the same size.
  let isPartial: Bool
  var confirmed: UInt64 = 0

  var nextPiece: Range<UInt64> { confirmed..<min(length, confirmed + InboxLimits.foreignPieceBytes) }
}

extension ForeignReceiver {
  /// Whether it leaves partial files, which the same owner can take up.
  package var canResume: Bool {
    guard case .inbox = target else { return false }
    return contents.offer.isResumable
  }

  /// Checks what an earlier transfer left of a file, one piece a call. It blocks on the disk.
  ///
  /// No such byte counts as held before the sender has confirmed it. A finished copy that is confirmed throughout
  /// settles the file as identical.
  ///
  /// - Parameters:
  ///   - item: The file's index in the offer's list.
  ///   - offset: The start of the piece that `isSame` can judge. Nil only asks for the next piece.
  ///   - isSame: Whether the sender's file has these bytes there.
  /// - Returns: The piece to confirm next, or nil when `standing(of:)` says how to go on.
  package func check(_ item: Int, at offset: UInt64?, isSame: (UnsafeMutableRawBufferPointer) throws -> Bool)
    async throws -> Range<UInt64>?
  {
    try await started()
    guard let node = fileNode(of: item), let file = try file(for: node) else { return nil }
    return try await step(file, turn: file.takeOver()) {
      guard let writer = state.withLock({ $0.writer }), !file.isSettled else { return nil }
      state.withLock { $0.lastActivity = .now }
      do {
        if file.partial == nil { (file.partial, file.earlier) = try writer.stageOverEarlierCopy(node) }
        guard let earlier = file.earlier, earlier.confirmed == offset else { return file.earlier?.nextPiece }
        let buffer = Buffer(capacity: earlier.nextPiece.count)
        defer { withExtendedLifetime(buffer) {} }
        let count = try earlier.copy.file.read(into: buffer.bytes, at: earlier.confirmed)
        let matches = try count == earlier.nextPiece.count && isSame(buffer[0..<count])
        if matches { file.earlier?.confirmed += UInt64(count) }
        if !matches || earlier.nextPiece.upperBound == earlier.length {
          try endCheck(of: file, writer: writer)
        }
      } catch {
        try blame(error, on: file, writer: writer)
      }
      return file.isSettled ? nil : file.earlier?.nextPiece
    }
  }

  private func endCheck(of file: ForeignFile, writer: ForeignInboxWriter) throws {
    guard let earlier = file.earlier.take(), earlier.isPartial || earlier.confirmed == earlier.length else {
      return
    }
    try file.partial?.cut(to: earlier.isPartial ? earlier.confirmed : 0)
    let news = earlier.confirmed - min(earlier.confirmed, file.countedBytes)
    state.withLock { ($0.receivedBytes, $0.shownNode) = ($0.receivedBytes + news, nil) }
    (file.length, file.countedBytes) = (earlier.confirmed, file.countedBytes + news)
    reporter.begin(contents.path(of: file.node), size: file.size)
    reporter.advance(news, .reused)
    if !earlier.isPartial { settle(file, with: try writer.confirm(earlier.copy, as: file.node)) }
  }
}
