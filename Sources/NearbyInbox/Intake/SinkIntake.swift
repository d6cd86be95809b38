import NearbyFiles
import NearbySystem

/// An intake of at most one file, whose bytes go to a sink and not to the disk. It is that file too.
final class SinkIntake: Intake, IntakeFile {
  let terms: IntakeTerms = IntakeTerms()
  let top: IntakeFolder = IntakeFolder(target: nil)
  let need: Need = .contents(mayReuse: false)
  private(set) var path: RelativePath = .top

  private let sink: IntakeTarget.Sink
  private let reporter: Reporter
  /// What the sink has yet to take: bytes, or else zeros.
  private var waiting: (bytes: [UInt8], zeros: UInt64) = ([], 0)
  private var size: UInt64 = 0
  private var batch: Batch = Batch()

  private static let refusal: NearbyError = NearbyError(
    .declined, "the receiver takes a single file or stream")

  init(_ reception: Reception, into sink: @escaping IntakeTarget.Sink) throws {
    let offer = reception.offer
    guard offer.fileCount <= (offer.intent.onlyCompares ? 0 : 1), offer.folderCount == 0 else {
      throw Self.refusal
    }
    guard offer.fileCount == 0 || !reception.reporter.hasStarted else {
      throw NearbyError(.declined, "a stream cannot be resumed")
    }
    (self.sink, reporter) = (sink, reception.reporter)
  }

  var backlog: Backlog { batch.isEmpty ? .none : .full }

  func match(_ folders: [FolderSummary], seed: UInt64) -> [FolderSummary] { [] }

  func enter(_ entry: Entry, in folder: IntakeFolder) throws -> IntakeFolder { throw Self.refusal }

  func begin(_ entry: Entry, in folder: IntakeFolder) throws -> (any IntakeFile)? {
    path = RelativePath.top.appending(entry.name)
    if case .unavailable(let reason) = entry.kind { try end(.failed(reason: reason)) }
    guard entry.isFile else { throw Self.refusal }
    return self
  }

  func takeBatch() -> Batch { exchange(&batch, with: Batch()) }

  func extras() -> Extras? { nil }

  func finish() -> (results: [Receipt], notices: [String]) { ([], []) }

  func close(resumable: Bool) {}

  // MARK: The file

  var isBehind: Bool { !waiting.bytes.isEmpty || waiting.zeros > 0 }

  func openCopies() -> OpenCopies { OpenCopies() }

  func compared(_ comparison: Comparison) {}

  func open(keeping kept: UInt64, reusing: Bool) -> OpenCopy? { nil }

  func append(_ bytes: UnsafeRawBufferPointer, keeping _: Keeper) { waiting.bytes += bytes }

  func appendHole(length: UInt64) { waiting.zeros += length }

  func drain() async throws {
    let buffer = Buffer(
      capacity: max(waiting.bytes.count, Int(min(waiting.zeros, UInt64(FileLimits.blockBytes)))))
    defer { withExtendedLifetime(buffer) {} }
    var left = UInt64(waiting.bytes.count) + waiting.zeros
    if waiting.zeros > 0 { buffer.bytes.initializeMemory(as: UInt8.self, repeating: 0) }
    buffer.bytes.copyBytes(from: waiting.bytes)
    waiting.bytes.removeAll(keepingCapacity: true)
    (size, waiting.zeros) = (size + left, 0)
    while left > 0 {
      try Task.checkCancellation()
      let count = min(left, UInt64(buffer.capacity))
      try await sink(UnsafeRawBufferPointer(buffer[0..<Int(count)]))
      left -= count
    }
  }

  func end(_ ending: Ending) throws {
    if case .failed(let reason) = ending {
      throw NearbyError(.unreadableSource, "'\(path)' was cut short: \(reason)")
    }
    batch = Batch(results: [
      .reported(index: 0, reporter.report(FileResult(path: path, status: .saved), at: 0, size: size))
    ])
  }

  func discard(for revision: Entry?) throws {
    if revision != nil { throw Violation("it revised a file that has been passed on") }
  }
}
