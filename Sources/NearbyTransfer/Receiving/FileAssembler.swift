import NearbySystem

/// Builds one file from verified chunks, holes and the bytes that the receiver had.
struct FileAssembler {
  /// How many of the file's bytes the sender has accounted for.
  private(set) var position: UInt64 = 0
  /// Why it cannot be whole. The rest of it is still taken and dropped, since the sender is not waiting.
  private(set) var failure: String?

  private let file: any IntakeFile
  private let plan: ReusePlan
  private let digester: Digester
  private let reporter: Reporter
  private let basis: BasisReader?
  private var nextCopy: Int = 0

  init(_ file: any IntakeFile, plan: ReusePlan, digester: Digester, workers: WorkerPool, reporter: Reporter)
    throws
  {
    (self.file, self.plan, self.digester, self.reporter) = (file, plan, digester, reporter)
    let older = try file.open(keeping: plan.partialLength, reusing: !plan.copies.isEmpty)
    basis = older.map { BasisReader($0, digester: digester, workers: workers) }
  }

  mutating func add(_ bytes: UnsafeRawBufferPointer, digest: Digest, keeping keep: IntakeFile.Keeper) throws {
    try digester.verify(bytes, against: digest, of: file.path)
    if try isWriting() { try file.append(bytes, keeping: keep) }
    advance(UInt64(bytes.count), .sent)
  }

  mutating func addHole(length: UInt64) throws {
    if try isWriting() { try file.appendHole(length: length) }
    advance(length, .hole)
  }

  /// Takes the next bytes from the partial's verified start, or from the older version.
  mutating func reuse(length: UInt64) throws {
    let end = position + length
    if position == 0, plan.partialLength <= end { advance(plan.partialLength, .reused) }
    let first = nextCopy
    var offset = position
    while offset < end {
      guard nextCopy < plan.copies.count, plan.copies[nextCopy].offset == offset,
        plan.copies[nextCopy].chunk.length <= end - offset
      else { throw Violation("it left out bytes that the receiver does not hold") }
      offset += plan.copies[nextCopy].chunk.length
      nextCopy += 1
    }
    if nextCopy > first, try isWriting() { try copy(plan.copies[first..<nextCopy]) }
    advance(end - position, .reused)
  }

  private mutating func copy(_ copies: ArraySlice<ReusePlan.Copy>) throws {
    do {
      guard let basis else { throw BasisReader.Changed() }
      try basis.read(copies) { piece in
        try file.append(piece)
        advance(UInt64(piece.count), .reused)
      }
    } catch is BasisReader.Changed {
      failure = "the receiver's older version changed meanwhile; send it again"
    }
  }

  private func isWriting() throws -> Bool {
    guard position >= plan.partialLength else { throw Violation("it sent bytes that the receiver holds") }
    return failure == nil
  }

  private mutating func advance(_ length: UInt64, _ step: Reporter.Step) {
    position += length
    reporter.advance(length, step)
  }
}
