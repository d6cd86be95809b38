import Foundation
import Nearby
import Testing

@Suite(.loopback) struct StreamConvenienceTests {
  @Test func anExactReadJoinsPiecesAndTellsACleanEndFromACut() async throws {
    try await withPair { one, other in
      let (writer, reader) = try await one.openStream(to: other)
      let bytes = sampleBytes(600_000)
      async let whole = reader.read(exactly: 599_998)
      try await writer.write(Data(bytes))
      writer.finish()
      #expect(try await whole == bytes.dropLast(2))
      #expect(try await reader.read(exactly: 0) == [])
      await expectError(.invalidArgument) { try await reader.read(exactly: -1) }
      await expectError(.protocolViolation) { try await reader.read(exactly: .max) }
      #expect(try await reader.read(exactly: 1) == nil)
    }
  }

  @Test func theStreamsOfOnePeerEndWhenItLeaves() async throws {
    try await withPeers(3) { peers in
      let (host, leaver, stayer) = (peers[0], peers[1], peers[2])
      for guest in [leaver, stayer] { try await guest.connect(to: host) }
      let kept = try await stayer.session.openStream(named: "stays", to: host.peer)
      _ = try await stayer.session.ping(host.peer)
      async let names = host.session.incomingStreams(from: leaver.peer).reduce([]) { $0 + [$1.name] }
      try await leaver.session.openStream(named: "leaves", to: host.peer).finish()
      leaver.session.leave()
      #expect(await names == ["leaves"])
      #expect(try await host.session.incomingStreams().next().name == kept.name)
    }
  }

  @Test func dataServesAsContextAndMessage() async throws {
    try await withPair(connected: false) { one, other in
      let data = Data([0, 1, 2, 3]).dropFirst()
      async let invited = one.session.invite(other.destination, context: data)
      let invitation = try await other.nextInvitation()
      try await invitation.accept(into: other.session)
      try await one.session.send(data, to: [invited])
      #expect(invitation.context == [1, 2, 3])
      #expect(try await other.session.messages.next().data == data)
    }
  }
}
