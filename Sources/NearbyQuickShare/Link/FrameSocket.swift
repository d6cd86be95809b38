import Nearby
import NearbySystem

/// Why a connection carries nothing more, as a clause.
struct LinkFault: Error {
  let reason: String
}

extension NearbyError {
  /// Words a fault of the link to `name`. Any other error stays as it is.
  static func explaining(_ error: any Error, withPeer name: String) -> any Error {
    switch error {
    case let fault as LinkFault:
      NearbyError(
        .linkLost, "lost the link to \(name): \(fault.reason); Quick Share cannot resume, so send again",
        cause: fault)
    case let fault as MalformedData:
      NearbyError(.protocolViolation, "\(name) broke Quick Share's protocol: \(fault)", cause: fault)
    default: error
    }
  }
}

/// A TCP connection that carries frames, each after its length.
///
/// One task reads at a time, and any may write. Either can be cancelled in the middle of a frame, and the next call
/// carries on from there.
final class FrameSocket: @unchecked Sendable {
  private struct Writing {
    var hasRoom: Bool = false
    var isTaken: Bool = false
  }

  private struct Traffic {
    var writtenBytes: UInt64 = 0
    var lastWrite: ContinuousClock.Instant = .now
    /// When the peer last made room for a write that was waiting.
    var lastSignOfLife: ContinuousClock.Instant = .now
    /// Linux reports a reset once. If a write has met it, the next read looks like an orderly end.
    var reset: SystemError?
  }

  private static let lengthBytes: Int = 4

  /// For work that ends with the connection.
  let tasks: TaskScope = TaskScope()

  private let socket: Socket
  private let watch: Poller.Watch
  private let hasNews: Monitor<Bool> = Monitor(false)
  private let writing: Monitor<Writing> = Monitor(Writing())
  private let traffic: Locked<Traffic> = Locked(Traffic())
  /// The reader's.
  private var incoming: Buffer = Buffer(capacity: QuickShareLimits.clearFrameBytes)
  private var (incomingLength, incomingCount): (Int?, Int) = (nil, 0)
  /// Those of whoever has the turn to write.
  private var outgoing: Buffer = Buffer(capacity: QuickShareLimits.clearFrameBytes)
  private var unsent: Range<Int> = 0..<0

  /// Runs `body`, and closes the connection.
  static func using<Value>(_ socket: Socket, _ body: (FrameSocket) async throws -> Value) async throws
    -> Value
  {
    let frames = try FrameSocket(socket)
    return try await running {
      try await body(frames)
    } thenAlways: {
      await frames.tasks.close()
      frames.watch.cancel()
      try? socket.descriptor.close()
    }
  }

  private init(_ socket: Socket) throws {
    self.socket = socket
    try socket.favourLatency(unsentLimit: QuickShareLimits.unsentBytes)
    watch = try Poller.watch(socket.descriptor, for: [.readable, .writable]) { [hasNews, writing] readiness in
      if readiness.contains(.readable) { hasNews.update { $0 = true } }
      if readiness.contains(.writable) { writing.update { $0.hasRoom = true } }
    }
    // Whoever waits looks at its own deadline when woken, which spares every frame a timer.
    tasks.run { [hasNews, writing] in
      while (try? await Task.sleep(for: QuickShareLimits.tick)) != nil {
        hasNews.update { _ in }
        writing.update { _ in }
      }
    }
  }

  var lastWrite: ContinuousClock.Instant { traffic.withLock(\.lastWrite) }
  var writtenBytes: UInt64 { traffic.withLock(\.writtenBytes) }

  /// How many of the written bytes have reached the peer's machine.
  var deliveredBytes: UInt64 {
    traffic.withLock { $0.writtenBytes - min($0.writtenBytes, UInt64(clamping: socket.unacknowledgedCount)) }
  }

  /// Has the end of this process, or a close, reset the connection, so that it cannot pass for an orderly end.
  func setResetsOnClose(_ isOn: Bool) { try? socket.setResetsOnClose(isOn) }

  /// The next frame, which lasts until the next call. Nil when the peer has closed the connection between frames.
  ///
  /// - Throws: ``LinkFault``, or `MalformedData` for a frame of more than `limit` bytes.
  func read(upTo limit: Int, by deadline: ContinuousClock.Instant?) async throws
    -> UnsafeMutableRawBufferPointer?
  {
    try Task.checkCancellation()
    try Self.check(deadline)
    if incomingLength == nil {
      guard try await fill(to: Self.lengthBytes, by: deadline) else { return nil }
      let length = Int(UInt32(bigEndian: incoming.bytes.load(as: UInt32.self)))
      guard length <= limit else { throw MalformedData("a frame is longer than \(limit) bytes") }
      if length > incoming.capacity { incoming = Buffer(capacity: length) }
      (incomingLength, incomingCount) = (length, 0)
    }
    let length = incomingLength ?? 0
    _ = try await fill(to: length, by: deadline)
    (incomingLength, incomingCount) = (nil, 0)
    return incoming[0..<length]
  }

  /// Sends the frame that `make` writes to the room that it asks for. Frames leave in the order of their making.
  func write(_ make: (_ room: (Int) -> UnsafeMutableRawBufferPointer) throws -> Void) async throws {
    try await writing.wait { (state: inout Writing) -> Void? in
      exchange(&state.isTaken, with: true) ? nil : ()
    }
    defer { writing.update { $0.isTaken = false } }
    try await flush()
    var total = 0
    try make { count in
      total = Self.lengthBytes + count
      if total > outgoing.capacity { outgoing = Buffer(capacity: total + QuickShareLimits.frameOverhead) }
      outgoing.bytes.storeBytes(of: UInt32(count).bigEndian, as: UInt32.self)
      return outgoing[Self.lengthBytes..<total]
    }
    unsent = 0..<total
    try await flush()
  }

  func write(_ frame: [UInt8]) async throws { try await write { $0(frame.count).copyBytes(from: frame) } }

  private func fill(to count: Int, by deadline: ContinuousClock.Instant?) async throws -> Bool {
    while incomingCount < count {
      guard let received = try Self.onLink({ try socket.receive(into: incoming[incomingCount..<count]) })
      else {
        let start = ContinuousClock.now
        try await hasNews.wait { (hasNews: inout Bool) -> Void? in
          try Self.check(deadline)
          if exchange(&hasNews, with: false) { return () }
          guard .now < max(start, traffic.withLock(\.lastSignOfLife)) + QuickShareLimits.silence else {
            throw LinkFault(reason: "it has been silent for \(Int(QuickShareLimits.silence.seconds)) seconds")
          }
          return nil
        }
        continue
      }
      guard received > 0 else {
        if let reset = traffic.withLock(\.reset) { throw LinkFault(reason: "\(reset)") }
        if incomingCount == 0, incomingLength == nil { return false }
        throw LinkFault.closed
      }
      incomingCount += received
    }
    return true
  }

  private func flush() async throws {
    while !unsent.isEmpty {
      let sent = try traffic.withLock { traffic in
        let sent = try Self.onLink {
          do throws(SystemError) {
            return try socket.send(UnsafeRawBufferPointer(outgoing[unsent]))
          } catch {
            // A broken pipe follows an orderly end, or a reset that has been reported.
            if error.code != .brokenPipe { traffic.reset = error }
            throw error
          }
        }
        traffic.writtenBytes += UInt64(sent ?? 0)
        traffic.lastWrite = .now
        return sent
      }
      if let sent {
        unsent = unsent.dropFirst(sent)
        continue
      }
      let deadline = ContinuousClock.now + QuickShareLimits.storingTime
      try await writing.wait { (state: inout Writing) -> Void? in
        try Self.check(deadline)
        return exchange(&state.hasRoom, with: false) ? () : nil
      }
      traffic.withLock { $0.lastSignOfLife = .now }
    }
  }

  private static func check(_ deadline: ContinuousClock.Instant?) throws {
    if let deadline, .now > deadline { throw LinkFault(reason: "it has not gone on in time") }
  }

  private static func onLink(_ call: () throws -> Int?) throws -> Int? {
    do { return try call() } catch { throw LinkFault(reason: "\(error)") }
  }
}

extension LinkFault {
  static let closed: LinkFault = LinkFault(reason: "it closed the connection")
}
