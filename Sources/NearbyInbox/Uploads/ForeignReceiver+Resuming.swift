import NearbyFiles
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

  init?(among copies: OpenCopies, size: UInt64) {
    let partial = copies.partial.flatMap { $0.size > 0 ? $0 : nil }
    guard size > 0, let found = partial ?? copies.candidates.last(where: { $0.size == size }) else {
      return nil
    }
    (copy, length, isPartial) = (found, min(found.size, size), partial != nil)
  }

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
      guard let intake = state.withLock({ $0.intake }), !file.isSettled else { return nil }
      state.withLock { $0.lastActivity = .now }
      do {
        if file.incoming == nil {
          try begin(file, in: intake) { incoming in
            file.earlier = EarlierCopy(among: incoming.openCopies(), size: file.size ?? 0)
            if file.earlier == nil { try incoming.open(keeping: 0, reusing: false) }
          }
        }
        guard let earlier = file.earlier, earlier.confirmed == offset else { return file.earlier?.nextPiece }
        let buffer = Buffer(capacity: earlier.nextPiece.count)
        defer { withExtendedLifetime(buffer) {} }
        let count = try earlier.copy.file.read(into: buffer.bytes, at: earlier.confirmed)
        let matches = try count == earlier.nextPiece.count && isSame(buffer[0..<count])
        if matches { file.earlier?.confirmed += UInt64(count) }
        if !matches || earlier.nextPiece.upperBound == earlier.length {
          try endCheck(of: file, in: intake)
        }
      } catch {
        throw end(with: error)
      }
      return file.isSettled ? nil : file.earlier?.nextPiece
    }
  }

  private func endCheck(of file: ForeignFile, in intake: UnorderedIntake) throws {
    guard let earlier = file.earlier.take() else { return }
    let isIdentical = !earlier.isPartial && earlier.confirmed == earlier.length
    if earlier.isPartial || isIdentical { count(earlier, for: file) }
    let result = try intake.using {
      guard !isIdentical else {
        return try file.incoming?.compared(.identical(earlier.copy, isProven: false)) ?? ()
      }
      try file.incoming?.open(keeping: earlier.isPartial ? earlier.confirmed : 0, reusing: false)
    }
    if let result { settle(file, with: result) }
  }

  private func count(_ earlier: EarlierCopy, for file: ForeignFile) {
    let news = earlier.confirmed - min(earlier.confirmed, file.countedBytes)
    state.withLock { ($0.receivedBytes, $0.shownNode) = ($0.receivedBytes + news, nil) }
    (file.length, file.countedBytes) = (earlier.confirmed, file.countedBytes + news)
    reporter.begin(contents.path(of: file.node), size: file.size)
    reporter.advance(news, .reused)
  }
}
