import Nearby
import NearbySystem

/// A session, used as a program would: messages and a stream on the one link, from ordinary tasks.
struct Linked: Contender {
  let session: Session

  func serve() async throws {
    async let _ = { for await message in session.messages { try await session.send(message.bytes) } }()
    let buffer = Buffer(capacity: MessageBench.chunkSize)
    for await stream in session.incomingStreams() {
      while try await stream.read(into: buffer.bytes) > 0 {}
      stream.finish()
    }
  }

  func timeRoundTrips(while goesOn: @Sendable (Int) -> Bool) async throws -> [Double] {
    var times: [Double] = []
    var echoes = session.messages.makeAsyncIterator()
    repeat {
      let start = ContinuousClock.now
      try await session.send(MessageBench.message)
      guard await echoes.next() != nil else { throw CancellationError() }
      times.append(start.duration(to: .now) / .microseconds(1))
    } while goesOn(times.count)
    return times
  }

  func sendBulk() async throws {
    let chunk = [UInt8](repeating: 2, count: MessageBench.chunkSize)
    let stream = try await session.openStream(named: "bulk", to: session.connectedPeers[0])
    for _ in 0..<MessageBench.bulkSize / chunk.count { try await stream.write(chunk) }
    stream.finish()
    _ = try await stream.read()
  }
}
