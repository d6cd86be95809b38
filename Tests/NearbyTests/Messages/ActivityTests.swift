import Nearby
import Testing

@Suite(.loopback) struct ActivityTests {
  private func word(_ step: SessionActivity) -> String {
    switch step {
    case .event(let event): "\(event.state)"
    case .message(let message): "\(message.bytes[0])"
    }
  }

  @Test(arguments: [true, false])
  func messagesComeBetweenConnectingAndLeaving(readsAtOnce: Bool) async throws {
    try await withPair(connected: false) { one, other in
      for round in 0..<10 {
        let (reader, speaker) = round.isMultiple(of: 2) ? (one, other) : (other, one)
        @Sendable func read(_ peer: TestPeer) async -> [String] {
          var words: [String] = []
          for await step in peer.session.activity {
            words.append(word(step))
            if words.last == "notConnected" { break }
          }
          return words
        }
        async let early = readsAtOnce ? read(reader) : nil
        async let accepted: Void = reader.nextInvitation().accept(into: reader.session)
        try await speaker.session.invite(reader.destination)
        for byte: UInt8 in 1...3 { try await speaker.session.send([byte]) }
        speaker.session.leave()
        try await accepted
        try await reader.waitUntilConnected(to: [])
        let words = if let words = await early { words } else { await read(reader) }
        #expect(words == ["connecting", "connected", "1", "2", "3", "notConnected"])
        #expect(await read(speaker) == ["connecting", "connected", "notConnected"])
      }
    }
  }

  @Test func readingActivityLetsTheSenderGoOn() async throws {
    try await withPair { sender, reader in
      async let count = reader.session.activity.prefix(2 + 8).reduce(0) { count, _ in count + 1 }
      for _ in 0..<8 { try await sender.session.send(sampleBytes(512 << 10)) }
      #expect(await count == 10)
    }
  }
}
