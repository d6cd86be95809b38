import NearbyHTTPServer
import NearbySystem
import NearbyTransfer

/// One visitor's download of one file: its requests share a rate limit, and are shown as one transfer.
final class FileDownload: Sendable {
  private struct State {
    var ledger: DownloadLedger
    /// Ends the transfer without a wait: kept when all is out, broken when the file cannot be read.
    var ending: Promise<Void> = Promise()
  }

  private let sender: ForeignSender
  private let index: Int
  private let state: Locked<State>

  init(of entry: Entry, from sender: ForeignSender) {
    self.sender = sender
    index = entry.index
    state = Locked(State(ledger: DownloadLedger(size: entry.size)))
  }

  var offer: Offer { sender.offer }

  var ledger: DownloadLedger { state.withLock(\.ledger) }

  /// Notes a request, which `send` must then serve. Returns whether to `follow` a new transfer.
  func beginRequest(for range: Range<UInt64>, isOpenEnded: Bool) -> Bool {
    state.withLock { state in
      let isNew = state.ledger.beginRequest(for: range, isOpenEnded: isOpenEnded)
      if isNew { state.ending = Promise() }
      return isNew
    }
  }

  func send(_ range: Range<UInt64>, to write: HTTPResponse.Writer) async throws {
    defer { state.withLock { $0.ledger.endRequest(at: .now) } }
    var position = range.lowerBound
    do {
      try await sender.copy(index, range) { bytes in
        try await write(bytes)
        let piece = position..<position + UInt64(bytes.count)
        position = piece.upperBound
        let ending = state.withLock { state in
          state.ledger.note(written: piece)
          return state.ledger.isAllWritten ? state.ending : nil
        }
        ending?.succeed(())
      }
    } catch let problem as SourceProblem {
      state.withLock(\.ending).fail(problem)
      throw problem
    }
  }

  /// Reports the transfer until its end. Nil means that the visitor has left without the whole file.
  ///
  /// - Throws: `SourceProblem`.
  func follow(onEvent: @escaping @Sendable (TransferEvent) -> Void) async throws -> TransferSummary? {
    let (ending, start) = state.withLock { ($0.ending, $0.ledger) }
    let (reporter, path) = (Reporter(offer: offer, onEvent: onEvent), sender.manifest.path(at: index))
    var shown = start.writtenBytes
    reporter.start(doneBytes: shown)
    reporter.begin(path, size: start.size)
    reporter.advance(shown, .compared)
    while true {
      _ = try? await withTimeout(WebLimits.downloadProgressInterval) { try await ending.value }
      let isForced = Task.isCancelled || ending.result != nil
      let (isWhole, ledger) = state.withLock { ($0.ledger.settle(at: .now, isForced: isForced), $0.ledger) }
      let news = ledger.writtenBytes - min(shown, ledger.writtenBytes)
      shown += news
      if news > 0 { reporter.advance(news, .sent) }
      guard let isWhole else { continue }
      try ending.result?.get()
      guard isWhole else { return nil }
      reporter.countWireBytes(Int(clamping: ledger.wireBytes))
      reporter.endFile(rest: ledger.resumedBytes, isReused: true)
      reporter.report(FileResult(path: path, status: .saved), at: 0, size: ledger.size)
      reporter.endContents()
      return reporter.summary
    }
  }
}

extension ForeignSender {
  func copy(_ index: Int, _ range: Range<UInt64>?, to write: (UnsafeRawBufferPointer) async throws -> Void)
    async throws
  {
    let reader = try await open(index, range: range)
    let buffer = Buffer(capacity: WebLimits.blockBytes)
    defer { withExtendedLifetime(buffer) {} }
    while case let count = try await reader.read(into: buffer.bytes), count > 0 {
      try await write(UnsafeRawBufferPointer(buffer[0..<count]))
    }
  }
}
