import NearbySystem

/// Reads one file at a time, and sends its chunk list or its contents.
///
/// A file that has changed is left open, and its new entry is returned for the caller to announce. One that cannot be
/// read or tried again is ended with the problem, and the transfer goes on.
final class FileSender {
  /// Chunks in one message: few enough that the receiver compares while the sender still reads.
  private static let chunksPerMessage: Int = 64

  private let manifest: Manifest
  private let digester: Digester
  private let blocks: BlockBuilder
  private let receipts: ReceiptLog
  private let reporter: Reporter
  private var cursor: SourceCursor
  private lazy var listBuffer: Buffer = Buffer(capacity: FileLimits.blockBytes)

  init(manifest: Manifest, digester: Digester, blocks: BlockBuilder, receipts: ReceiptLog, reporter: Reporter)
  {
    self.manifest = manifest
    self.digester = digester
    self.blocks = blocks
    self.receipts = receipts
    self.reporter = reporter
    cursor = SourceCursor(manifest)
  }

  /// Adds a small file to the block, with none of the suspensions that would cost as much as reading it.
  ///
  /// Returns false, and adds nothing, for any other file and on any trouble: `sendContents` deals with those.
  func appendIfSmall(_ entry: Entry) -> Bool {
    let (record, start) = (receipts.revisions.record(at: entry.index), blocks.block.count)
    guard record.kind == .file, record.size <= FileLimits.smallFileBytes else { return false }
    blocks.block.append(SenderMessage.file(index: entry.index))
    let space = blocks.block.dataSpace(upTo: record.size)
    guard space.count == record.size,
      let isProven = try? cursor.readWhole(
        entry.index, as: record, into: space, proving: entry.changed != nil)
    else {
      blocks.block.cut(to: start)
      return false
    }
    if !space.isEmpty { blocks.block.appendData(length: space.count, digester: digester) }
    if !isProven { blocks.block.append(SenderMessage.unproven) }
    blocks.block.append(SenderMessage.end(problem: nil))
    reporter.pass(manifest.path(at: entry.index), size: record.size)
    return true
  }

  /// Sends a file's bytes, apart from its holes and the `held` ranges.
  func sendContents(of entry: Entry, except held: [Range<UInt64>]) async throws -> Entry? {
    guard case .file(let size) = entry.kind else { return nil }
    guard held.isEmpty || cursor.isRepeatable(entry.index) else {
      throw Violation("it claimed to hold part of a stream")
    }
    reporter.begin(manifest.path(at: entry.index), size: size)
    blocks.block.append(SenderMessage.file(index: entry.index))
    var position: UInt64 = 0
    let revision = try await ending(entry) {
      let file = try await open(entry)
      for range in held {
        try await send(file, from: &position, to: range.lowerBound)
        try await blocks.send(.reuse(length: range.upperBound - position))
        reporter.advance(range.upperBound - position, .reused)
        position = range.upperBound
      }
      try await send(file, from: &position, to: size)
      if size == nil {
        receipts.setStreamSize(position, at: entry.index)
      } else {
        try await file.checkUnchanged()
      }
    }
    if revision == nil { reporter.endFile(rest: (size ?? position) - position) }
    return revision
  }

  /// Lists the chunks of a file's first `length` bytes, up to `limit` of them, and returns how many.
  func sendList(of entry: Entry, length: UInt64, limit: Int) async throws -> (count: Int, revision: Entry?) {
    reporter.begin(manifest.path(at: entry.index), size: entry.size, phase: .comparing)
    try await blocks.send(.list(index: entry.index))
    var sent = 0
    var chunks: [Chunk] = []
    func sendChunks() async throws {
      let allowed = Array(chunks.prefix(limit - sent))
      try await blocks.send(.chunks(allowed))
      sent += allowed.count
      chunks.removeAll()
    }
    let revision = try await ending(entry) {
      guard cursor.isRepeatable(entry.index) else { return }
      let file = try await open(entry)
      var lister = ChunkLister(fileSize: entry.size, digester: digester)
      var (position, dataEnd): (UInt64, UInt64) = (0, 0)
      while position < length, sent < limit {
        if position == dataEnd {
          let data = file.data(from: position, to: length)
          if data.lowerBound > position { lister.addHole(data.lowerBound - position, to: &chunks) }
          reporter.advance(data.lowerBound - position, .compared)
          (position, dataEnd) = (data.lowerBound, data.upperBound)
          continue
        }
        let space = listBuffer[0..<Int(min(UInt64(listBuffer.capacity), dataEnd - position))]
        let count = try await file.read(into: space, at: position)
        guard count > 0 else { throw SourceProblem.changed }
        lister.add(UnsafeRawBufferPointer(listBuffer[0..<count]), to: &chunks)
        position += UInt64(count)
        reporter.advance(UInt64(count), .compared)
        guard chunks.count >= Self.chunksPerMessage else { continue }
        try await sendChunks()
        try await blocks.flush()
      }
      lister.endChunk(in: &chunks)
      try await sendChunks()
      try await file.checkUnchanged()
    }
    return (sent, revision)
  }

  /// Sends the data and holes up to `end`, or for a stream until it ends.
  private func send(_ file: OpenContent, from position: inout UInt64, to end: UInt64?) async throws {
    while position < end ?? .max {
      let data = file.data(from: position, to: end ?? .max)
      if data.lowerBound > position {
        try await blocks.send(.hole(length: data.lowerBound - position))
        reporter.advance(data.lowerBound - position, .hole)
        position = data.lowerBound
      }
      while position < data.upperBound {
        let space = blocks.block.dataSpace(upTo: data.upperBound - position)
        let count = try await file.read(into: space, at: position)
        if count == 0 {
          guard end == nil else { throw SourceProblem.changed }
          return
        }
        blocks.block.appendData(length: count, digester: digester)
        position += UInt64(count)
        reporter.advance(UInt64(count), .sent)
        // After a short read the next may wait long, and what has been read should not wait with it.
        if blocks.block.isFull || count < space.count { try await blocks.flush() }
      }
    }
  }

  private func open(_ entry: Entry) async throws -> OpenContent {
    if !cursor.isRepeatable(entry.index) { try await blocks.flush() }
    let record = receipts.revisions.record(at: entry.index)
    let beginning = receipts.revisions.beginning(at: entry.index)
    do {
      let reader = try await cursor.open(entry.index, as: record, beginning: beginning)
      if entry.changed != nil, !reader.showsLaterWrites() { blocks.block.append(SenderMessage.unproven) }
      // A large file is worth a look before it is read in vain.
      if record.kind == .file, record.size > FileLimits.blockBytes, beginning == nil {
        try await reader.checkUnchanged()
      }
      return OpenContent(reader: reader)
    } catch {
      throw SourceProblem(error)
    }
  }

  /// Runs `body`, then sends `end` with the problem that it met, if any, unless it returns the file's new entry.
  private func ending(_ entry: Entry, _ body: () async throws -> Void) async throws -> Entry? {
    do {
      do {
        try await body()
      } catch let problem as SourceProblem where problem == .changed {
        guard let allowance = receipts.acceptance.growth else { throw problem }
        let revision = try await receipts.revisions.lookAgain(
          at: entry.index, through: &cursor, allowance: allowance)
        reporter.rewindFile(to: revision.size)
        return revision.limited(to: receipts.acceptance.features)
      }
      blocks.block.append(SenderMessage.end(problem: nil))
    } catch let problem as SourceProblem {
      try Task.checkCancellation()
      blocks.block.append(
        SenderMessage.end(problem: String(problem.description.prefix(FileLimits.reasonBytes))))
    }
    if blocks.block.isFull { try await blocks.flush() }
    return nil
  }
}

/// A reader whose every failure is a `SourceProblem`, and so is not taken for the link's.
private struct OpenContent {
  let reader: any ContentReader

  /// The first run of data in `start..<end`; an empty one at `end` when only a hole is left.
  func data(from start: UInt64, to end: UInt64) -> Range<UInt64> {
    reader.data(from: start)?.clamped(to: start..<end) ?? start..<end
  }

  func read(into buffer: UnsafeMutableRawBufferPointer, at offset: UInt64) async throws -> Int {
    do { return try await reader.read(into: buffer, at: offset) } catch { throw SourceProblem(error) }
  }

  func checkUnchanged() async throws {
    do { try await reader.checkUnchanged() } catch { throw SourceProblem(error) }
  }
}
