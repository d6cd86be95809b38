import Nearby
import NearbySystem

/// An encrypted connection, which keeps itself alive and knows how to end. One task reads at a time.
final class Channel: @unchecked Sendable {
  enum Event {
    /// A payload that the peer abandons counts as its `cancel`.
    case message(SharingFrame)
    /// It lasts until the next event is asked for.
    case content(Chunk)
    /// The peer has disconnected, asked to, or closed the connection in good order.
    case end
  }

  /// The last word of one side.
  enum Farewell: Sendable {
    /// From a receiver, this says that it has everything.
    case disconnection
    /// It names the payloads that are under way, and how far each has come.
    case cancellation([(payload: PayloadHeader, offset: UInt64)])
    case refusal(SharingFrame.Status)
  }

  private struct Ending {
    var hasSaid: Bool = false
    var owesAnswer: Bool = false
    /// Whether the peer has nothing more to say.
    var isOver: Bool = false
  }

  let pin: ComparisonCode
  let frames: FrameSocket
  /// Whether the peer wants to be asked before the connection is closed.
  let disconnectsSafely: Bool
  /// The reader's. The payloads of bytes that are contents and not messages, and the longest frame to take.
  var textIDs: Set<Int64> = []
  var frameLimit: Int = QuickShareLimits.frameBytes

  private let sealer: Envelope
  private let opener: Envelope
  private var assembler: MessageAssembler = MessageAssembler()
  private let ending: Locked<Ending> = Locked(Ending())
  /// The numbers of the keep-alives to answer. The reader never writes, as the peer may have stopped reading.
  private let unanswered: Mailbox<Int64> = Mailbox(capacity: QuickShareLimits.queuedKeepAlives)

  init(
    over frames: FrameSocket, sealing: SessionKeys.Pair, opening: SessionKeys.Pair, pin: ComparisonCode,
    disconnectsSafely: Bool
  ) throws {
    (self.frames, self.pin, self.disconnectsSafely) = (frames, pin, disconnectsSafely)
    (sealer, opener) = (try Envelope(.sealing, with: sealing), try Envelope(.opening, with: opening))
    frames.tasks.run { try? await self.keepAlive() }
  }

  func send(_ frame: OfflineFrame) async throws {
    try await frames.write { try sealer.seal(frame, into: $0) }
  }

  func send(_ message: SharingFrame) async throws {
    let bytes = message.encoded
    let header = PayloadHeader(kind: .bytes, size: UInt64(bytes.count))
    try await send(bytes, as: header)
    try await send(.chunk(.ending(header)))
  }

  /// Sends all of a payload of bytes but its end. Google's code reads only its first chunk.
  func send(_ bytes: [UInt8], as header: PayloadHeader) async throws {
    try await frames.write { room in
      try bytes.withUnsafeBytes {
        try sealer.seal(.chunk(Chunk(header: header, offset: 0, body: $0)), into: room)
      }
    }
  }

  /// - Throws: ``LinkFault``, `MalformedData` or `CancellationError`.
  func next(by deadline: ContinuousClock.Instant? = nil) async throws -> Event {
    while let sealed = try await frames.read(upTo: frameLimit, by: deadline) {
      switch try opener.open(sealed) {
      case .chunk(let chunk) where chunk.header.kind != .bytes || textIDs.contains(chunk.header.id):
        return .content(chunk)
      case .chunk(let chunk):
        if let message = try assembler.add(chunk), message != .ignored {
          await Task.yield()
          return .message(message)
        }
      case .abandonment: return .message(.cancel)
      case .keepAlive(let isAnswer, let number): if !isAnswer { unanswered.offer(number) }
      case .disconnection(let isRequest, let isAnswer):
        ending.withLock { if isRequest && !isAnswer { $0.owesAnswer = true } else { $0.isOver = true } }
        return .end
      case .request, .response: throw MalformedData.outOfTurn
      case .ignored: break
      }
      // A flood of frames that need no waiting must not keep the thread.
      await Task.yield()
    }
    ending.withLock { $0.isOver = true }
    return .end
  }

  /// Says that this side is done, unless it has said so or the peer has been first.
  func disconnect() async throws {
    guard ending.withLock({ !exchange(&$0.hasSaid, with: true) && !$0.owesAnswer && !$0.isOver }) else {
      return
    }
    try await send(.disconnection(isRequest: disconnectsSafely, isAnswer: false))
  }

  /// Reads on until the peer allows the close. Closing over unread bytes could cost it our last frames.
  func awaitLeave() async throws {
    while true {
      if ending.withLock({ exchange(&$0.owesAnswer, with: false) }) {
        try await send(.disconnection(isRequest: true, isAnswer: true))
      }
      guard !ending.withLock(\.isOver) else { return }
      if case .content = try await next() { await Task.yield() }
    }
  }

  /// Says `farewell` and waits a moment for the peer to leave, also in a cancelled task.
  func part(with farewell: Farewell) async {
    await withoutCancellation { [self] in
      _ = try? await withTimeout(QuickShareLimits.farewellTime) { [self] in
        switch farewell {
        case .disconnection: try await disconnect()
        case .refusal(let status): try await send(.response(status))
        case .cancellation(let open):
          for (payload, offset) in open { try await send(.abandonment(payload, offset: offset)) }
          try await send(.cancel)
        }
        frames.setResetsOnClose(false)
        try await awaitLeave()
      }
    }
  }

  private func keepAlive() async throws {
    var lastNumber: Int64 = 0
    while true {
      let quiet = frames.lastWrite + QuickShareLimits.keepAliveInterval - .now
      if quiet <= .zero {
        lastNumber += 1
        try await send(.keepAlive(isAnswer: false, number: lastNumber))
      } else if case let number?? = try await withTimeout(quiet, { try await self.unanswered.next() }) {
        try await send(.keepAlive(isAnswer: true, number: number))
      }
    }
  }
}
