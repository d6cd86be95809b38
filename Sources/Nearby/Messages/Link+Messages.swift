import NearbySystem

extension Link {
  /// Sends an encoded message, waiting for credit and room. If the task is cancelled, none of it counts.
  func send(message: [UInt8]) async throws {
    var sent = 0
    defer {
      if sent > 0 && sent < message.count { update { $0.abandonMessage() } }
    }
    while sent < message.count { sent += try await wait { $0.write(message, from: sent) } }
  }

  /// Sends an encoded message if all of it can go without waiting.
  func offer(message: [UInt8]) -> Bool {
    update { message.count <= $0.batchSize && $0.write(message, from: 0) != nil }
  }

  /// Returns a taken message's credit to its sender.
  func free(_ message: MessageBody) {
    update { state in
      if state.multiplexer.ending == nil {
        state.multiplexer.messages.free(message.cost, &state.multiplexer.effects)
      }
    }
  }
}

extension LinkState {
  /// Sends the next part, and returns its size, or nil when the sender must wait.
  fileprivate mutating func write(_ message: [UInt8], from offset: Int) -> Int? {
    guard offset > 0 || (!multiplexer.messages.isSending && multiplexer.messages.sendCredit.available > 0)
    else {
      return nil
    }
    let count = min(message.count - offset, batchSize)
    let isLast = offset + count == message.count
    let header = FrameHeader(isLast ? .messageEnd : .messagePart, length: count)
    guard message.withUnsafeBytes({ write(header, payload: $0.part(from: offset, upTo: count)) }) else {
      return nil
    }
    multiplexer.messages.sendCredit.spend(count + (isLast ? Limits.messageOverhead : 0))
    multiplexer.messages.isSending = !isLast
    if isLast && offset > 0 { multiplexer.effects.hasNews = true }
    return count
  }

  fileprivate mutating func abandonMessage() {
    multiplexer.send(.messageAbandon)
    multiplexer.messages.isSending = false
    multiplexer.effects.hasNews = true
  }
}
