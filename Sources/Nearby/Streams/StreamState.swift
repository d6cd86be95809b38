import NearbySystem

/// One end of a stream. All that can change is guarded by its link's lock.
final class StreamState: @unchecked Sendable {
  /// A reader that found nothing. Bytes are decrypted straight into its buffer until that is full.
  private struct ParkedReader {
    let buffer: UnsafeMutableRawBufferPointer
    var filled: Int = 0
    var wakeup: Promise<Void>?
  }

  let number: UInt32
  let name: String
  let channel: String
  var sendCredit: SendCredit = SendCredit(Limits.firstStreamWindow)
  var receiveCredit: ReceiveCredit = ReceiveCredit(Limits.firstStreamWindow, growingTo: Limits.streamWindow)
  var hasWritten: Bool = false
  var isFinished: Bool = false
  var peerHasFinished: Bool = false
  private(set) var failure: NearbyError?

  private let unread: BlockQueue = BlockQueue()
  private var reader: ParkedReader?

  init(number: UInt32, name: String, channel: String) {
    self.number = number
    self.name = name
    self.channel = channel
  }

  /// Lets `source` deliver up to `limit` bytes, and returns how many it did.
  func fill(upTo limit: Int, from source: Multiplexer.Source, _ effects: inout LinkEffects) throws -> Int {
    guard let room = reader.map({ $0.buffer.part(from: $0.filled, upTo: limit) }), !room.isEmpty else {
      return try unread.append(upTo: limit, from: source)
    }
    let count = try source(room)
    reader?.filled += count
    if count > 0 { wakeReader(&effects) }
    return count
  }

  /// Returns the count read, 0 at the end, or nil when the reader must wait.
  func read(into buffer: UnsafeMutableRawBufferPointer, _ effects: inout LinkEffects) throws -> Int? {
    guard reader == nil else {
      throw NearbyError(.invalidArgument, "two tasks are reading the stream '\(name)' at once")
    }
    let count = unread.move(into: buffer)
    if count > 0 { return consume(count, &effects) }
    if peerHasFinished { return 0 }
    if let failure { throw failure }
    return nil
  }

  /// Lends `buffer` to the link until `unpark`, which must follow whatever happens.
  func park(_ buffer: UnsafeMutableRawBufferPointer) -> Promise<Void> {
    let wakeup = Promise<Void>()
    reader = ParkedReader(buffer: buffer, wakeup: wakeup)
    return wakeup
  }

  /// Returns how much was put in the parked buffer.
  func unpark(_ effects: inout LinkEffects) -> Int { consume(reader.take()?.filled ?? 0, &effects) }

  /// Fails writes at once, and reads after the bytes that have arrived. The first failure stands.
  func fail(with error: NearbyError, _ effects: inout LinkEffects) {
    failure = failure ?? error
    effects.hasNews = true
    wakeReader(&effects)
  }

  /// Makes the next read fail rather than return bytes or a clean end.
  func discardUnread() {
    unread.removeAll()
    peerHasFinished = false
  }

  func wakeReader(_ effects: inout LinkEffects) {
    if let wakeup = reader?.wakeup.take() { effects.wakeups.append(wakeup) }
  }

  private func consume(_ count: Int, _ effects: inout LinkEffects) -> Int {
    if failure == nil, !peerHasFinished, let grant = receiveCredit.free(count) {
      effects.outgoing.append(.credit(stream: number, grant))
    }
    return count
  }
}
