import NearbySystem

/// A link's pipe and TLS, and the records that wait between them. Guarded by the link's lock.
final class EncryptedPipe {
  /// The plaintext that one TLS record holds.
  private static let recordSize: Int = 16 << 10

  let pipe: any BytePipe
  let tls: TLSConnection
  /// Why sending failed. The link goes on reading, since the peer's last words may still be waiting.
  private(set) var sendFailure: (any Error)?
  /// The bytes that the pipe has taken.
  private var sentCount: Int64 = 0
  private var isBlocked: Bool = false
  private var isClosing: Bool = false

  init(_ pipe: any BytePipe, context: TLSContext, role: LinkRole) throws {
    self.pipe = pipe
    tls = try TLSConnection(context, role: role)
  }

  var backlog: Int { tls.output.count }

  /// The bytes of all records so far.
  var writtenCount: Int64 { sentCount + Int64(backlog) }

  /// Asking costs system calls.
  var progress: LinkProgress {
    let traffic = pipe.traffic
    return LinkProgress(
      written: writtenCount, delivered: sentCount - Int64(traffic.undeliveredBytes),
      receivedPackets: traffic.receivedPackets, acknowledgedPackets: traffic.acknowledgedPackets)
  }

  /// Whether a writer may add `size` bytes now.
  func hasRoom(for size: Int) -> Bool {
    sendFailure == nil && !isClosing && backlog + size <= Limits.backlogForWriters
  }

  func write(_ frame: Frame) throws { try frame.encoded.withUnsafeBytes(tls.encrypt) }

  func write(_ header: FrameHeader, payload: UnsafeRawBufferPointer) throws {
    // The header shares a record with the start of the payload. The rest is encrypted from where it lies.
    let scratch = BlockQueue.pool.take()
    defer { BlockQueue.pool.giveBack(scratch) }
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

  /// Sends as much of the backlog as the pipe takes.
  func flush() {
    while !isBlocked, let bytes = tls.output.bytes {
      do {
        let sent = sendFailure == nil ? try pipe.send(bytes) : bytes.count
        tls.output.removeFirst(sent ?? 0)
        sentCount += Int64(sent ?? 0)
        isBlocked = sent == nil
      } catch {
        sendFailure = error
      }
      if isClosing && backlog == 0 { pipe.finishSending() }
    }
  }
}
