import Nearby
import NearbySystem

extension ForeignReceiver {
  /// Takes bytes of one file, from `offset` until `read` returns 0, and publishes it if it is then whole.
  ///
  /// It blocks on the disk, so call it on a thread of its own. What has arrived is kept when `read` throws
  /// or ends early, and a later call can go on from there. A call takes the file over from any earlier
  /// one, which may still be waiting on a dead connection. Offset 0 starts afresh.
  ///
  /// - Parameters:
  ///   - item: The file's index in the offer's list.
  ///   - offset: Where in the file the bytes belong. Past what is held, nothing is read.
  ///   - read: Puts the next bytes in the buffer and returns their count.
  ///   - check: Called when the file is whole. If it throws, the bytes are dropped and can be sent again.
  /// - Throws: What `read` and `check` throw; `invalidArgument` for an unknown item; `limitExceeded`; or
  ///   the reason for which the transfer has ended, as it does when more is sent than was offered.
  package func receive(
    _ item: Int, from offset: UInt64 = 0, read: (UnsafeMutableRawBufferPointer) async throws -> Int,
    check: () throws -> Void = {}
  ) async throws -> Standing {
    guard let node = fileNode(of: item) else {
      throw NearbyError(.invalidArgument, "no such file was offered")
    }
    try await started()
    try checkNotStopped()
    if let file = try file(for: node), offset <= file.length {
      try await fill(file, from: offset, read: read, check: check)
    }
    return standing(of: item) ?? .held(0)
  }

  private func fill(
    _ file: ForeignFile, from offset: UInt64,
    read: (UnsafeMutableRawBufferPointer) async throws -> Int, check: () throws -> Void
  ) async throws {
    let turn = file.takeOver()
    // A connection may hang long after the end, so the writer is only ever held for one step.
    var writer: ForeignInboxWriter? { state.withLock { $0.writer } }
    /// Returns whether the file is still open.
    func store(_ body: () async throws -> Void) async throws -> Bool {
      try await step(file, turn: turn) {
        guard !file.isSettled else { return false }
        do { try await body() } catch { try blame(error, on: file, writer: writer) }
        return !file.isSettled
      }
    }
    let isOpen = try await store {
      guard let writer, offset == 0 else { return }
      file.discard()
      file.partial = try writer.stage(file.node)
    }
    guard isOpen, offset <= file.length else { return }

    let buffer = Buffer(capacity: FileLimits.blockBytes)
    defer { withExtendedLifetime(buffer) {} }
    var position = offset
    while case let count = try await read(buffer.bytes), count > 0 {
      guard try await store({ try await append(buffer[0..<count], at: position, to: file) }) else { return }
      position += UInt64(count)
    }
    guard file.length == file.size ?? position else { return }
    do {
      try check()
    } catch {
      _ = try await store { if writer == nil { throw error } else { file.discard() } }
      throw error
    }
    _ = try await store {
      let result = try file.partial.flatMap { try writer?.publish($0, as: file.node) }
      file.partial = nil
      settle(file, with: result ?? FileResult(path: contents.path(of: file.node), status: .saved))
    }
  }

  /// Leaves out what is held already: an earlier connection may have delivered more than its sender knows.
  private func append(_ bytes: UnsafeMutableRawBufferPointer, at position: UInt64, to file: ForeignFile)
    async throws
  {
    let end = position + UInt64(bytes.count)
    guard end <= file.size ?? .max else {
      throw NearbyError(.protocolViolation, "'\(contents.path(of: file.node))' is longer than was offered")
    }
    reporter.countWireBytes(bytes.count)
    guard end > file.length else { return }
    // Bytes that come a second time, after a fresh start, count once.
    let news = end - min(end, file.countedBytes)
    let (total, isShown) = state.withLock { state in
      state.receivedBytes += news
      state.lastActivity = .now
      return (state.receivedBytes, exchange(&state.shownNode, with: file.node) == file.node)
    }
    guard total <= sizeLimit else { throw NearbyError.tooLarge(limit: sizeLimit) }
    let fresh = UnsafeRawBufferPointer(rebasing: bytes.suffix(Int(end - file.length)))
    if case .sink(let sink) = target { try await sink(fresh) } else { try file.partial?.append(fresh) }
    if !isShown {
      reporter.begin(contents.path(of: file.node), size: file.size)
      reporter.advance(file.countedBytes, .compared)
    }
    file.length = end
    file.countedBytes += news
    reporter.advance(news, .sent)
  }

  /// Fails the one file if the fault is its own, and otherwise the transfer.
  func blame(_ error: any Error, on file: ForeignFile, writer: ForeignInboxWriter?) throws {
    do {
      guard let writer else { throw error }
      settle(file, as: try writer.writer.outcome(of: error))
    } catch {
      stop(error)
      throw Self.asToldToSender(error)
    }
  }

  func settle(_ file: ForeignFile, as outcome: Outcome) {
    settle(
      file,
      with: FileResult(path: contents.path(of: file.node), status: outcome.status, reason: outcome.reason))
  }

  func settle(_ file: ForeignFile, with result: FileResult) {
    guard !exchange(&file.isSettled, with: true) else { return }
    reporter.endFile(rest: (file.size ?? file.countedBytes) - file.countedBytes)
    reporter.report(result, at: file.node, size: file.length)
    file.partial.take()?.discard()
    let settledCount = state.withLock { state in
      state.results[file.node] = result
      state.files[file.node] = nil
      state.lastActivity = .now
      return state.results.count
    }
    if settledCount == contents.offer.fileCount { ending.succeed(()) }
  }
}
