import Nearby
import NearbySystem

/// The receiver's side of the stream. Answers and results come from two threads, which take turns.
final class ReplyChannel: Sendable {
  let stream: ByteStream
  let relay: RelayMember?

  private let reporter: Reporter
  private let isBusy: Monitor<Bool> = Monitor(false)

  init(stream: ByteStream, relay: RelayMember?, reporter: Reporter) {
    (self.stream, self.relay, self.reporter) = (stream, relay, reporter)
  }

  /// Where the sender's messages come from.
  var source: any ByteSource { relay ?? stream }

  /// Writes whole messages. A stream that has ended is left for the reader to find, after the data that
  /// came before the end.
  func send(_ messages: [UInt8]) async throws {
    try await isBusy.wait { (isBusy: inout Bool) -> Void? in exchange(&isBusy, with: true) ? nil : () }
    defer { isBusy.update { $0 = false } }
    do {
      try await stream.write(messages)
      reporter.countWireBytes(messages.count)
    } catch is NearbyError {}
  }

  /// Writes and empties `block`.
  func send(_ block: inout MessageBlock) async throws {
    guard block.count > 0 else { return }
    try await send(Array(block.bytes))
    block.removeAll()
  }
}
