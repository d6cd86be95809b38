import NearbyFiles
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
    /// Returns whether the file is still open. A connection may hang long after the end, so the intake is only ever
    /// held for one step.
    func store(_ body: (UnorderedIntake) async throws -> Void) async throws -> Bool {
      try await step(file, turn: turn) {
        guard !file.isSettled, let intake = state.withLock({ $0.intake }) else { return false }
        do { try await body(intake) } catch { throw end(with: error) }
        return !file.isSettled
      }
    }
    let isOpen = try await store { intake in
      guard offset == 0 else { return }
      try discard(file)
      try begin(file, in: intake) { try $0.open(keeping: 0, reusing: false) }
    }
    guard isOpen, offset <= file.length else { return }

    let buffer = Buffer(capacity: FileLimits.blockBytes)
    defer { withExtendedLifetime(buffer) {} }
    var position = offset
    while case let count = try await read(buffer.bytes), count > 0 {
      guard try await store({ _ in try await append(buffer[0..<count], at: position, to: file) }) else {
        return
      }
      position += UInt64(count)
    }
    guard file.length == file.size ?? position else { return }
    do {
      try check()
    } catch {
      // What a sink has taken cannot be taken back.
      _ = try await store { _ in if case .sink = target { throw error } else { try discard(file) } }
      throw error
    }
    _ = try await store { intake in
      if let result = try intake.using({ try file.incoming?.end(.whole(isProven: false)) }) {
        settle(file, with: result)
      }
    }
  }

  /// Begins a file, and runs `body` on it unless the intake has settled it.
  func begin(_ file: ForeignFile, in intake: UnorderedIntake, _ body: (any IntakeFile) throws -> Void) throws
  {
    let result = try intake.begin(file.node) { incoming in
      if case .nothing = incoming.need { return }
      file.incoming = incoming
      try body(incoming)
    }
    if let result { settle(file, with: result) }
  }

  func discard(_ file: ForeignFile) throws {
    (file.earlier, file.length) = (nil, 0)
    try file.incoming.take()?.discard(for: nil)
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
    try file.incoming?.append(fresh)
    try await file.incoming?.drain()
    if !isShown {
      reporter.begin(contents.path(of: file.node), size: file.size)
      reporter.advance(file.countedBytes, .compared)
    }
    file.length = end
    file.countedBytes += news
    reporter.advance(news, .sent)
  }

  /// Ends the transfer, and returns what to tell the sender.
  func end(with error: any Error) -> any Error {
    stop(error)
    return Self.asToldToSender(error)
  }

  /// Takes a result that has been reported.
  func settle(_ file: ForeignFile, with result: FileResult) {
    (file.isSettled, file.incoming) = (true, nil)
    reporter.endFile(rest: (file.size ?? file.countedBytes) - file.countedBytes)
    let settledCount = state.withLock { state in
      state.results[file.node] = result
      state.files[file.node] = nil
      state.lastActivity = .now
      return state.results.count
    }
    if settledCount == contents.offer.fileCount { ending.succeed(()) }
  }
}
