package import NearbyFiles
import NearbySystem

/// The sending end of a transfer whose receiver speaks another protocol: it reads a source's files, and
/// keeps the same figures and events as any transfer. Entries are known by their index in the manifest.
///
/// For each entry, `open` and read it if it is a file, then `report` what became of it. Reading blocks
/// on the disk, so do it on a thread of its own. Several files may be open at once.
package final class ForeignSender: Sendable {
  /// Of the chosen entries alone. Sending it again starts afresh, so it is not resumable.
  package let offer: Offer
  package let manifest: Manifest
  package let indices: FlattenSequence<[Range<Int>]>

  fileprivate let reporter: Reporter
  fileprivate let pacer: Locked<Pacer?>
  /// How far each unreported file has been read.
  fileprivate let positions: Locked<[Int: UInt64]> = Locked([:])
  private let onEvent: Locked<Reporter.Handler?> = Locked(nil)
  private let revisions: Revisions
  private let spareCursor: Locked<SourceCursor?> = Locked(nil)

  /// - Parameters:
  ///   - source: What to send.
  ///   - entries: Limit the transfer to these and all below them. They are in order, and in one folder.
  ///   - rateLimit: The most bytes to read in a second.
  package init(_ source: Source, only entries: [Int]? = nil, rateLimit: UInt64? = nil) {
    manifest = source.manifest
    revisions = Revisions(manifest)
    indices = (entries?.map(manifest.subtree) ?? [manifest.indices]).joined()
    var offer = entries.map(manifest.offer) ?? source.makeOffer()
    offer.isResumable = false
    self.offer = offer
    reporter = Reporter(offer: offer) { [onEvent] event in onEvent.withLock { $0 }?.call(event) }
    pacer = Locked(rateLimit.map(Pacer.init))
  }

  /// Starts the clock and the events, once the receiver has agreed.
  package func start(onEvent: @escaping @Sendable (TransferEvent) -> Void) {
    self.onEvent.withLock { $0 = Reporter.Handler(call: onEvent) }
    reporter.start()
  }

  /// An entry by the latest look at it.
  package func entry(at index: Int) -> Entry { manifest.entry(at: index, as: revisions.record(at: index)) }

  /// Prepares to try a file again that has changed. The receiver has to be offered it anew.
  ///
  /// - Throws: `SourceProblem` when it has had its tries, or `CancellationError`.
  package func lookAgain(at index: Int) async throws {
    var cursor = SourceCursor(manifest)
    _ = try await revisions.lookAgain(at: index, through: &cursor, allowance: FileLimits.bytes)
  }

  /// Opens a file for a pass that counts for nothing in the figures.
  package func open(_ index: Int, through cursor: inout SourceCursor) async throws -> any ContentReader {
    try await cursor.open(index, as: revisions.record(at: index))
  }

  /// Opens a file, or a `range` of it.
  ///
  /// - Throws: `SourceProblem`.
  package func open(_ index: Int, range: Range<UInt64>? = nil) async throws -> ForeignReader {
    guard case .file(let size) = entry(at: index).kind else {
      throw SourceProblem("it is not a file")
    }
    let content = try await openContent(index)
    reporter.begin(manifest.path(at: index), size: size)
    let start = range?.lowerBound ?? 0
    return ForeignReader(content, index: index, position: start, end: range?.upperBound ?? size, sender: self)
  }

  /// Checks that a file on the disk can still be sent as it was offered.
  ///
  /// - Throws: `SourceProblem`.
  package func checkReadable(_ index: Int) async throws {
    if manifest.version(at: index) != nil { _ = try await openContent(index) }
  }

  /// Records the receiver's word on an entry, or that it could not be sent.
  package func report(_ index: Int, _ status: FileResult.Status, reason: String? = nil) {
    let entry = entry(at: index)
    let position = positions.withLock { $0.removeValue(forKey: index) } ?? 0
    let isFolder = entry.kind == .folder
    if !isFolder { reporter.endFile(rest: entry.size - min(entry.size, position)) }
    let result = FileResult(
      path: manifest.path(at: index), status: status, reason: reason, isFolder: isFolder)
    reporter.report(result, at: index - (indices.first ?? 0), size: max(entry.size, position))
  }

  package func notice(_ message: String) { reporter.notice(message) }

  /// Delivers the last progress, and returns what the transfer came to.
  package func finish() -> TransferSummary {
    reporter.endContents()
    return reporter.summary
  }

  private func openContent(_ index: Int) async throws -> any ContentReader {
    var cursor = spareCursor.withLock { $0.take() } ?? SourceCursor(manifest)
    defer { spareCursor.withLock { $0 = cursor } }
    do {
      let content = try await open(index, through: &cursor)
      if manifest.version(at: index) != nil { try await content.checkUnchanged() }
      return content
    } catch {
      throw SourceProblem(error)
    }
  }

  /// A file that is read a second time counts once.
  fileprivate func advance(_ index: Int, to position: UInt64) {
    let news = positions.withLock { positions in
      let furthest = positions[index, default: 0]
      positions[index] = max(furthest, position)
      return position - min(furthest, position)
    }
    reporter.advance(news, .sent)
  }
}

/// One pass over a file of a `ForeignSender`.
package final class ForeignReader {
  private let content: any ContentReader
  private let index: Int
  private let sender: ForeignSender
  private let end: UInt64?
  private var position: UInt64

  fileprivate init(
    _ content: any ContentReader, index: Int, position: UInt64, end: UInt64?, sender: ForeignSender
  ) {
    self.content = content
    self.index = index
    self.position = position
    self.end = end
    self.sender = sender
  }

  /// Puts the next bytes in `buffer` and returns their count, or 0 at the end.
  ///
  /// The last bytes are given only if the file is unchanged, so a receiver that counts them never takes
  /// a mixed file for a whole one.
  ///
  /// - Throws: `SourceProblem`, or `CancellationError`.
  package func read(into buffer: UnsafeMutableRawBufferPointer) async throws -> Int {
    let room = min(buffer.count, sender.pacer.withLock { $0?.blockBytes } ?? .max)
    let wanted = Int(min(UInt64(room), (end ?? .max) - position))
    guard wanted > 0 else { return 0 }
    let count: Int
    do {
      count = try await content.read(
        into: UnsafeMutableRawBufferPointer(rebasing: buffer[..<wanted]), at: position)
      position += UInt64(count)
      if count == 0, end != nil { throw SourceProblem.changed }
      if position == end { try await content.checkUnchanged() }
    } catch {
      try Task.checkCancellation()
      throw SourceProblem(error)
    }
    if let due = sender.pacer.withLock({ $0?.schedule(count, at: .now) }) { try await Task.sleep(until: due) }
    sender.reporter.countWireBytes(count)
    sender.advance(index, to: position)
    return count
  }
}
