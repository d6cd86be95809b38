/// Works out, as a sender's chunk list arrives, which of its bytes the receiver already has.
///
/// Resuming, skipping identical files and sending only changes are the three ways in which it can end.
final class ChunkMatcher {
  enum Verdict {
    case identical(OpenCopy)
    case differs(ReusePlan)
  }

  private let size: UInt64
  private let reader: ChunkReader
  private var copies: OpenCopies
  private var chunks: [Chunk] = []
  private var partialLength: UInt64 = 0
  private var basisOffsets: [Digest: UInt64]?
  /// How many of the file's bytes the list has covered.
  private var position: UInt64 = 0

  init(size: UInt64, copies: OpenCopies, reader: ChunkReader) {
    self.size = size
    self.copies = copies
    self.reader = reader
  }

  /// Takes the next chunks, which must lie within the file's size.
  func add(_ more: [Chunk], progress: (UInt64) -> Void) throws {
    for chunk in more {
      copies.candidates.removeAll { !reader.file($0, holds: chunk, at: position) }
      if partialLength == position, let partial = copies.partial,
        reader.file(partial, holds: chunk, at: position)
      {
        partialLength += chunk.length
      }
      position += chunk.length
      progress(chunk.length)
    }
    chunks += more
    // Cut the older version now, while the sender is still reading, rather than after it.
    if copies.candidates.isEmpty, partialLength < position { try indexBasis(progress: progress) }
  }

  /// Whether every candidate has been read and found to differ. A list that stops short may leave that open.
  var areCandidatesRuledOut: Bool { copies.candidates.isEmpty && !copies.hasUnreadableCandidate }

  func finish() throws -> Verdict {
    if position == size, let match = copies.candidates.first { return .identical(match) }
    if partialLength < position { try indexBasis { _ in } }
    var plan = ReusePlan(partialLength: partialLength)
    var offset: UInt64 = 0
    for chunk in chunks {
      if offset >= partialLength, let source = chunk.digest.flatMap({ basisOffsets?[$0] }) {
        plan.copies.append(ReusePlan.Copy(chunk: chunk, offset: offset, source: source))
      }
      offset += chunk.length
    }
    return .differs(plan)
  }

  private func indexBasis(progress: (UInt64) -> Void) throws {
    guard basisOffsets == nil, let basis = copies.basis else { return }
    basisOffsets = try reader.offsets(in: basis, senderSize: size) { _ in progress(0) }
  }
}

/// The parts of an incoming file that need not be sent.
struct ReusePlan {
  /// A chunk that the older version holds.
  struct Copy {
    let chunk: Chunk
    /// Where it belongs in the new file.
    let offset: UInt64
    /// Where it lies in the older version.
    let source: UInt64
  }

  /// The verified start of the partial file.
  var partialLength: UInt64 = 0
  var copies: [Copy] = []

  /// The ranges that the sender is to leave out, in order and merged.
  var heldRanges: [Range<UInt64>] {
    var ranges = partialLength > 0 ? [0..<partialLength] : []
    for copy in copies {
      let start = ranges.last?.upperBound == copy.offset ? ranges.removeLast().lowerBound : copy.offset
      ranges.append(start..<copy.offset + copy.chunk.length)
    }
    // More would not fit one message; what is left out here is simply sent.
    return Array(ranges.prefix(TransferLimits.messageBytes / 20))
  }
}
