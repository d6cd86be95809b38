import NearbySystem

/// Reads chunks of an older version and checks them again, since anyone may have written to it meanwhile.
///
/// Another thread reads the next piece while this one writes the last.
final class BasisReader {
  /// The older version no longer holds what was found in it.
  struct Changed: Error {}

  private let basis: OpenCopy
  private let digester: Digester
  private let workers: WorkerPool
  private var buffers: (filling: Buffer, spare: Buffer)
  private var copies: ArraySlice<ReusePlan.Copy> = []
  /// How much of the first of `copies` has been read.
  private var done: UInt64 = 0

  /// It has the use of `digester`'s piecewise state during `read`.
  init(_ basis: OpenCopy, digester: Digester, workers: WorkerPool) {
    self.basis = basis
    self.digester = digester
    self.workers = workers
    buffers = (
      Buffer(capacity: TransferLimits.reusedPieceBytes), Buffer(capacity: TransferLimits.reusedPieceBytes)
    )
  }

  /// Hands `use` the bytes of `copies`, in order. They are vouched for only when it returns.
  func read(_ copies: ArraySlice<ReusePlan.Copy>, use: (UnsafeRawBufferPointer) throws -> Void) throws {
    (self.copies, done) = (copies, 0)
    var piece = try readPiece()
    while !self.copies.isEmpty {
      try Task.checkCancellation()
      let next = PoolJob(readPiece)
      workers.start(next)
      let used = Result { try use(piece) }
      let read = Result { try next.value }
      try used.get()
      piece = try read.get()
    }
    try use(piece)
  }

  /// The piece lasts until the next but one is read.
  private func readPiece() throws -> UnsafeRawBufferPointer {
    buffers = (buffers.spare, buffers.filling)
    let buffer = buffers.filling
    var count = 0
    while let copy = copies.first, count < buffer.capacity {
      let space = buffer.bytes.part(from: count, upTo: Int(clamping: copy.chunk.length - done))
      guard (try? basis.file.read(into: space, at: copy.source + done)) == space.count else {
        throw Changed()
      }
      if done == 0 { digester.begin() }
      digester.add(UnsafeRawBufferPointer(space))
      count += space.count
      done += UInt64(space.count)
      guard done == copy.chunk.length else { continue }
      guard digester.end() == copy.chunk.digest else { throw Changed() }
      (copies, done) = (copies.dropFirst(), 0)
    }
    return UnsafeRawBufferPointer(buffer[0..<count])
  }
}
