package import NearbySystem

/// A named, reliable, two-way flow of bytes between two members of a session.
///
/// Each stream has its own flow control, so one that nobody reads holds up nothing else. One task may read
/// while another writes.
///
/// End your direction with ``finish()``, or both with ``cancel(reason:)``. Letting go of an open stream
/// cancels it, unless you only read from it and the peer has finished.
public final class ByteStream: Sendable {
  /// The member at the other end.
  public let peer: Peer
  /// Bytes that one reader has taken and leaves for the next, across `Session.requeue`.
  package let readAhead: Locked<[UInt8]> = Locked([])
  private let link: Link
  private let state: StreamState

  init(_ state: StreamState, on link: Link, to peer: Peer) {
    self.state = state
    self.link = link
    self.peer = peer
  }

  deinit {
    if link.update({ [state] _ in state.peerHasFinished && !state.hasWritten }) { finish() }
    cancel(reason: NearbyError(.cancelled, "the stream was abandoned"))
  }

  /// The name given by the end that opened it.
  public var name: String { state.name }

  /// Sends all of `bytes`, suspending while the peer or the network is behind.
  ///
  /// A return means that the bytes are on their way, not that they have arrived. A task that is cancelled
  /// while it waits may have sent a part of them.
  ///
  /// - Throws: ``NearbyError`` with the code `cancelledByPeer`, `linkLost`, `peerLeft` or `dropped`;
  ///   `cancelled` after this end has cancelled or left; `invalidArgument` after ``finish()``.
  public func write(_ bytes: UnsafeRawBufferPointer) async throws {
    var sent = 0
    while sent < bytes.count {
      sent += try await link.wait { try $0.write(bytes.part(from: sent), to: state) }
    }
  }

  /// Sends all of `bytes`, as the form that takes a buffer does.
  public func write(_ bytes: [UInt8]) async throws {
    var sent = 0
    while sent < bytes.count {
      sent += try await link.wait { link in
        try bytes.withUnsafeBytes { try link.write($0.part(from: sent), to: state) }
      }
    }
  }

  /// Waits for bytes, and puts as many as have arrived and fit at the start of `buffer`.
  ///
  /// Bytes that arrived before a failure are read first. Cancelling the task loses none.
  ///
  /// - Returns: The number of bytes read, or 0 once the peer has finished and all have been read.
  /// - Throws: ``NearbyError`` with the code `cancelledByPeer`, `linkLost`, `peerLeft` or `dropped`;
  ///   `cancelled` after this end has cancelled or left; `invalidArgument` for an empty buffer or a second
  ///   reader.
  public func read(into buffer: UnsafeMutableRawBufferPointer) async throws -> Int {
    guard !buffer.isEmpty else {
      throw NearbyError(.invalidArgument, "a read needs room for at least one byte")
    }
    while true {
      var wakeup: Promise<Void>?
      let ready = try link.update { link in
        let count = try state.read(into: buffer, &link.multiplexer.effects)
        if count == nil { wakeup = state.park(buffer) }
        return count
      }
      if let ready { return ready }
      try? await wakeup?.value
      let filled = link.update { state.unpark(&$0.multiplexer.effects) }
      if filled > 0 { return filled }
      try Task.checkCancellation()
    }
  }

  /// Waits for bytes, as ``read(into:)`` does, and returns at most `count` of them, or nil at the end.
  public func read(upTo count: Int = 64 << 10) async throws -> [UInt8]? {
    let buffer = UnsafeMutableRawBufferPointer.allocate(
      byteCount: Swift.min(Swift.max(count, 0), Limits.streamWindow), alignment: 1)
    defer { buffer.deallocate() }
    let filled = try await read(into: buffer)
    return filled > 0 ? Array(buffer.part(from: 0, upTo: filled)) : nil
  }

  /// Has at most about `count` written bytes in flight, which the link keeps until the peer has them.
  package func limitBytesInFlight(to count: Int) {
    link.update { [state] _ in state.sendCredit.limit = Swift.max(count, Limits.smallestFlight) }
  }

  /// Whether the peer reads more slowly than the network delivers.
  package var isReaderBehind: Bool {
    link.update { [state] link in
      state.sendCredit.isMostlyUnread { Int(link.transport?.progress.waitingCount ?? 0) }
    }
  }

  /// Ends this direction: the peer reads what was written, then the end. Reading goes on.
  public func finish() {
    link.update { [state] in $0.multiplexer.streams.finish(state, &$0.multiplexer.effects) }
  }

  /// Ends both directions, even when the peer is not reading.
  ///
  /// The peer's writes fail at once. Its reads fail after what was already written, unless this end had
  /// finished. Both throw `cancelledByPeer`, whose cause has the code and message of `reason`.
  public func cancel(reason: NearbyError = NearbyError(.cancelled, "the stream is no longer wanted")) {
    link.update { [state] in $0.multiplexer.streams.cancel(state, because: reason, &$0.multiplexer.effects) }
  }
}

extension LinkState {
  /// Sends the start of `bytes`, and returns how much that was, or nil when the writer must wait.
  fileprivate mutating func write(_ bytes: UnsafeRawBufferPointer, to stream: StreamState) throws -> Int? {
    if let failure = stream.failure { throw failure }
    guard !stream.isFinished else {
      throw NearbyError(.invalidArgument, "the stream '\(stream.name)' is finished")
    }
    let payload = bytes.part(from: 0, upTo: min(stream.sendCredit.usable, batchSize))
    guard !payload.isEmpty,
      write(FrameHeader(.data, length: payload.count, number: stream.number), payload: payload)
    else { return nil }
    stream.sendCredit.spend(payload.count)
    stream.hasWritten = true
    return payload.count
  }
}
