import NearbySystem

/// A link's pipe and TLS, and the records that wait between them. Guarded by the link's lock.
final class EncryptedPipe {
  /// The plaintext that one TLS record holds.
  private static let recordSize: Int = 16 << 10
  /// More than the headers and seals of a batch's records.
  private static let sealsSize: Int = 1 << 10

  private(set) var pipe: any BytePipe
  private(set) var route: LinkRoute
  /// Tells the link's pipes apart.
  private(set) var pipeNumber: Int = 0
  let tls: TLSConnection
  /// Why sending failed. The link goes on reading, since the peer's last words may still be waiting.
  private(set) var sendFailure: (any Error)?
  /// The bytes of records that have come, over all pipes.
  private(set) var receivedCount: Int64 = 0
  /// The most that `sentCount` has been.
  private(set) var furthestSent: Int64 = 0
  /// Whether a new pipe has yet to bring its first byte, before which nothing is sent on it.
  private(set) var waitsForPeer: Bool = false
  /// Whether sent records are kept until the peer acknowledges them.
  var keepsRecords: Bool = false
  /// The offset of the next byte for the pipe.
  private var sentCount: Int64 = 0
  /// How many of the pipe's next bytes an earlier pipe has already brought.
  private var repeatedCount: Int64 = 0
  private var isBlocked: Bool = false
  private var isClosing: Bool = false

  init(_ pipe: any BytePipe, context: TLSContext, role: LinkRole) throws {
    self.pipe = pipe
    route = LinkRoute(of: pipe)
    tls = try TLSConnection(context, role: role)
  }

  /// The bytes that no pipe has taken yet.
  var backlog: Int { Int(writtenCount - furthestSent) }

  /// The bytes that are held, sent or not.
  var keptCount: Int { Int(writtenCount - tls.output.start) }

  /// The bytes of all records so far.
  var writtenCount: Int64 { tls.output.end }

  /// Asking costs system calls.
  var progress: LinkProgress {
    let traffic = pipe.traffic
    return LinkProgress(
      written: writtenCount, delivered: sentCount - Int64(traffic.undeliveredBytes),
      receivedPackets: traffic.receivedPackets, acknowledgedPackets: traffic.acknowledgedPackets)
  }

  /// Whether a writer may add `size` bytes now.
  func hasRoom(for size: Int) -> Bool {
    let room = route.isSlow ? 2 * Limits.slowBatchSize + Self.sealsSize : Limits.backlogForWriters
    return sendFailure == nil && !isClosing && backlog + size <= room
      && keptCount + size <= Limits.unacknowledgedSize
  }

  func write(_ frame: Frame) throws { try frame.encoded.withUnsafeBytes(tls.encrypt) }

  func write(_ header: FrameHeader, payload: UnsafeRawBufferPointer) throws {
    // The header shares a record with the start of the payload. The rest is encrypted from where it lies.
    let scratch = BlockQueue.pool.take()
    defer { BlockQueue.pool.giveBack(scratch) }
    tls.output.reserve(payload.count + Self.sealsSize)
    let start = payload.part(from: 0, upTo: Self.recordSize - FrameHeader.size)
    scratch.storeBytes(of: header.bits.bigEndian, as: UInt64.self)
    scratch.part(from: FrameHeader.size).copyMemory(from: start)
    try tls.encrypt(UnsafeRawBufferPointer(scratch).part(from: 0, upTo: FrameHeader.size + start.count))
    try tls.encrypt(payload.part(from: start.count))
  }

  /// Ends TLS, and the pipe's sending half once the backlog has gone.
  func close() {
    isClosing = true
    tls.close()
  }

  /// Returns whether a writer may have been waiting for this.
  func becameWritable() -> Bool {
    defer { isBlocked = false }
    return isBlocked
  }

  /// Counts bytes from the pipe, and returns those that are new.
  func admit(_ bytes: UnsafeRawBufferPointer) -> UnsafeRawBufferPointer {
    let repeated = Int(min(repeatedCount, Int64(bytes.count)))
    repeatedCount -= Int64(repeated)
    receivedCount += Int64(bytes.count - repeated)
    waitsForPeer = false
    return bytes.part(from: repeated)
  }

  /// Forgets the records that the peer says it has.
  func acknowledge(_ count: Int64) throws {
    guard count <= furthestSent else { throw MalformedData("it acknowledges bytes that were never sent") }
    // The pipe must still get every byte from where it began, also those that an earlier one delivered.
    tls.output.release(upTo: min(count, sentCount))
  }

  /// Closes the pipe and goes on over `next`. This end's records must be kept from `sendingFrom` on, and it must
  /// have the peer's up to `receivingFrom`.
  func replacePipe(with next: any BytePipe, sendingFrom: Int64, receivingFrom: Int64, waitsForPeer: Bool) {
    pipe.close()
    (pipe, route, pipeNumber) = (next, LinkRoute(of: next), pipeNumber + 1)
    (sentCount, repeatedCount) = (sendingFrom, receivedCount - receivingFrom)
    (sendFailure, isBlocked, self.waitsForPeer) = (nil, false, waitsForPeer)
  }

  /// Sends as much as the pipe takes.
  func flush() {
    while !isBlocked, !waitsForPeer, let bytes = tls.output.bytes(from: sentCount) {
      do {
        let sent = sendFailure == nil ? try pipe.send(bytes) : bytes.count
        sentCount += Int64(sent ?? 0)
        furthestSent = max(furthestSent, sentCount)
        if !keepsRecords { tls.output.release(upTo: sentCount) }
        isBlocked = sent == nil
      } catch {
        sendFailure = error
      }
      if isClosing && sentCount == writtenCount { pipe.finishSending() }
    }
  }
}
