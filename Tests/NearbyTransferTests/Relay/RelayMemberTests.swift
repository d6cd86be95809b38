import Nearby
import NearbySystem
import Testing

@testable import NearbyTransfer

/// A real member, between a scripted sender and another scripted member.
@Suite(.timeLimit(.minutes(2))) struct RelayMemberTests {
  private static let packed: [UInt8] = [0, 1, 2, 3]
  private static let name = try! PieceName(of: packed)
  /// One byte of its own, then the piece.
  private static let step = RelayMessage.step(.init(script: [0, 1, 9, 3], filling: .named(name)))

  private func streams(of pair: Pair) async throws -> (opened: ByteStream, taken: ByteStream) {
    let opened = try await pair.sending.openStream(named: "", to: pair.receiver)
    return (opened, try #require(await pair.receiving.incomingStreams().first { _ in true }))
  }

  /// `body` gets the member, the sender's stream to it, and both ends of a stream between it and another member.
  private func withMember(
    _ body:
      @escaping @Sendable (RelayMember, ByteStream, (own: ByteStream, other: ByteStream)) async throws -> Void
  ) async throws {
    try await Pair.with { pair in
      let (sender, stream) = try await streams(of: pair)
      let (other, own) = try await streams(of: pair)
      let member = RelayMember { _, _, _, fetch in try await fetch(own) }
      let channel = ReplyChannel(stream: stream, relay: member, reporter: Reporter(offer: Offer()) { _ in })
      try await member.run(on: channel) {
        try await body(member, sender, (own, other))
        sender.finish()
      }
    }
  }

  private func expect(_ message: RelayMessage, on stream: ByteStream) async throws {
    #expect(try await stream.read(exactly: message.framed.count) == message.framed)
  }

  @Test func wrongBytesAreReportedAndTheSendersAreUsed() async throws {
    try await withMember { member, sender, link in
      let contact = RelayContact(id: link.own.peer.id, address: SocketAddress(ip: [127, 0, 0, 1], port: 1)!)
      try await sender.write(
        [Self.step, .member(number: 5, contact), .fetch(Self.name, from: 5)].flatMap(\.framed))
      try await expect(.want(Self.name), on: link.other)
      try await link.other.write(RelayMessage.piece(Self.name, [0, 1, 2, 4]).framed)
      try await expect(.missed(member: 5), on: sender)
      try await sender.write(RelayMessage.piece(Self.name, Self.packed).framed)
      let buffer = Buffer(capacity: 10)
      let count = try await member.take(into: buffer.bytes).count
      #expect(Array(buffer[0..<count]) == [9, 1, 2, 3])
      try await expect(.have(Self.name), on: sender)
      try await expect(.used(1), on: sender)
    }
  }

  @Test func itServesOnlyThoseNamedOnlyItsPiecesAndOnlyWhileTheSendLasts() async throws {
    try await withMember { member, sender, link in
      await #expect(throws: NearbyError.self) { try await member.serve(link.own) }
      try await sender.write(
        [Self.step, .piece(Self.name, Self.packed), .admit(link.own.peer.id)].flatMap(\.framed))
      try await member.state.waitUntil { !$0.store.admitted.isEmpty }
      let served = Task { try await member.serve(link.own) }
      try await link.other.write([RelayMessage.want(PieceName(of: [0])), .want(Self.name)].flatMap(\.framed))
      try await expect(.piece(Self.name, Self.packed), on: link.other)
      sender.finish()
      try await served.value
      link.own.finish()
      #expect(try await link.other.read() == nil)
      #expect(await !member.admits(link.own.peer.id))
    }
  }

  @Test func aMemberCannotSpeakForTheSender() async throws {
    try await withMember { member, sender, link in
      try await sender.write(RelayMessage.admit(link.own.peer.id).framed)
      try await member.state.waitUntil { !$0.store.admitted.isEmpty }
      try await link.other.write(Self.step.framed)
      await #expect(throws: Violation.self) { try await member.serve(link.own) }
    }
  }
}
