import NearbySystem

/// The reliable messages of one link. Large ones travel in parts, so that streams can pass between them.
///
/// A message may start whenever any credit is left, and then runs to its end. So a receiver holds at most
/// the window and one message, and no message is too large for the window.
struct MessageLane {
  var sendCredit: SendCredit = SendCredit(Limits.messageWindow)
  /// Whether a message is part sent, so that others must wait.
  var isSending: Bool = false
  private var receiveCredit: ReceiveCredit = ReceiveCredit(
    Limits.messageWindow, growingTo: Limits.messageWindow)
  private var partial: [UInt8] = []

  /// Charges a part to the peer's credit.
  mutating func expect(_ count: Int) throws {
    guard !partial.isEmpty || receiveCredit.available > 0 else {
      throw MalformedData("more messages came than were allowed")
    }
    guard partial.count + count <= Limits.messageSize + Limits.messageTypeSize + 1 else {
      throw MalformedData("a message is too large")
    }
    receiveCredit.spend(count)
  }

  mutating func append(_ bytes: UnsafeRawBufferPointer) { partial.append(contentsOf: bytes) }

  mutating func complete() throws -> MessageBody {
    receiveCredit.spend(Limits.messageOverhead)
    var encoded: [UInt8] = []
    swap(&encoded, &partial)
    return try MessageBody(decoding: encoded)
  }

  mutating func discardPartial(_ effects: inout LinkEffects) {
    free(partial.count, &effects)
    partial = []
  }

  /// Notes that the program has taken a message of this cost.
  mutating func free(_ cost: Int, _ effects: inout LinkEffects) {
    if let grant = receiveCredit.free(cost) { effects.outgoing.append(.credit(stream: 0, grant)) }
  }
}
