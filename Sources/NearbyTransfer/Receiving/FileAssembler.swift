import NearbySystem

/// Builds one file from verified chunks, holes and the bytes that the receiver had.
///
/// When the file fails, the rest of it is still taken and dropped, since the sender is not waiting.
final class FileAssembler {
  /// How many of the file's bytes the sender has accounted for.
  private(set) var position: UInt64 = 0

  private let destination: EntryDestination
  private let plan: ReusePlan
  private let stager: EntryStager
  private let digester: Digester
  private let reporter: Reporter
  private var partial: PartialFile?
  private var failure: Outcome?
  private var nextCopy: Int = 0
  private var basis: BasisReader?

  init(
    destination: EntryDestination, plan: ReusePlan, stager: EntryStager, digester: Digester,
    reporter: Reporter
  ) {
    self.destination = destination
    self.plan = plan
    self.stager = stager
    self.digester = digester
    self.reporter = reporter
  }

  func open(
    size: UInt64?, attributes: Attributes, existing: ExistingCopies, heldBasis: OpenCopy?, workers: WorkerPool
  ) throws {
    if !plan.copies.isEmpty, let older = heldBasis ?? stager.openBasis(of: destination, existing: existing) {
      basis = BasisReader(older, digester: digester, workers: workers)
    }
    do {
      partial = try stager.stage(
        file: destination, size: size, attributes: attributes, existing: existing, kept: plan.partialLength)
    } catch {
      fail(try stager.writer.outcome(of: error))
    }
  }

  func add(_ bytes: UnsafeRawBufferPointer, digest: Digest) throws {
    try digester.verify(bytes, against: digest, of: destination.sentPath)
    try writing { try $0.append(bytes) }
    advance(UInt64(bytes.count), .sent)
  }

  func addHole(length: UInt64) throws {
    try writing { $0.appendHole(length: length) }
    advance(length, .hole)
  }

  /// Takes the next bytes from the partial's verified start, or from the older version.
  func reuse(length: UInt64) throws {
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
    if nextCopy > first { try copy(plan.copies[first..<nextCopy]) }
    advance(end - position, .reused)
  }

  func finish(problem: String?) throws -> PendingEntry.State {
    if let problem { fail(Outcome(.failed, reason: problem)) }
    var staged: StagedItem?
    try writing { staged = try $0.finish() }
    return staged.map { .staged($0) } ?? .decided(failure ?? Outcome(.failed))
  }

  func discard() { partial.take()?.discard() }

  private func copy(_ copies: ArraySlice<ReusePlan.Copy>) throws {
    try writing { partial in
      do {
        guard let basis else { throw BasisReader.Changed() }
        try basis.read(copies) { piece in
          try partial.append(piece)
          advance(UInt64(piece.count), .reused)
        }
      } catch is BasisReader.Changed {
        fail(Outcome(.failed, reason: "the receiver's older version changed meanwhile; send it again"))
      }
    }
  }

  private func writing(_ body: (PartialFile) throws -> Void) throws {
    guard let partial else { return }
    guard partial.length == position else {
      throw Violation("it sent bytes that the receiver holds")
    }
    do { try body(partial) } catch { fail(try stager.writer.outcome(of: error)) }
  }

  private func advance(_ length: UInt64, _ step: Reporter.Step) {
    position += length
    reporter.advance(length, step)
  }

  private func fail(_ outcome: Outcome) {
    failure = failure ?? outcome
    discard()
  }
}
