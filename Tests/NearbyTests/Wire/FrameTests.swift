import NearbySystem
import Testing

@testable import Nearby

@Suite struct FrameTests {
  private static let endpoints: SessionEndpoints = SessionEndpoints(
    membership: 5, port: 24816, datagramPort: 300, hosts: [SocketAddress(ip: [10, 0, 0, 1], port: 0)!])
  private static let reachBytes: String = "010105 0203f0c101 0302ac02 04040a000001"
  private static let member: Peer = Peer(
    id: DeviceID(bytes: [UInt8](repeating: 0xAB, count: 32))!, instance: 2, name: "c")

  /// Version 1 of the wire. These bytes follow from the manual, and may never change.
  private static let golden: [(frame: Frame, hex: String)] = [
    (
      .hello(Hello(name: "al", instance: 300, purpose: .join, codeShare: [9, 8])),
      "01 00000f 00000000 0102616c 0202ac02 030101 04020908"
    ),
    (
      .invite(Invite(endpoints: endpoints, nonce: [7], timeout: .seconds(1), context: [1, 2])),
      "02 00001d 00000000 \(reachBytes) 050107 0602e807 07020102"
    ),
    (.accept(SessionEndpoints()), "03 000000 00000000"),
    (.confirm, "04 000000 00000000"),
    (
      .goodbye(Goodbye(.declined, Reason(code: "x", message: "no"))),
      "05 00000a 00000000 010178 02026e6f 030101"
    ),
    (.keepAlive, "06 000000 00000000"),
    (.ping(258), "07 000000 00000102"),
    (.pong(258), "08 000000 00000102"),
    (
      .introduce([MemberProfile(peer: member, endpoints: endpoints)]),
      "09 00003c 00000000 013a \(reachBytes) 0520\(member.id) 060102 070163"
    ),
    (.open(stream: 3, name: "a", channel: "b"), "10 000006 00000003 010161 020162"),
    (.finish(stream: 3), "12 000000 00000003"),
    (.cancel(stream: 3, Reason(code: "x", message: "no")), "13 000007 00000003 010178 02026e6f"),
    (.credit(stream: 3, 65536), "14 000005 00000003 0103808004"),
    (.messageAbandon, "22 000000 00000000"),
    (
      .hello(Hello(name: "al", purpose: .path, features: .moving)),
      "01 00000a 00000000 0102616c 030103 0f0101"
    ),
    (
      .addresses(PathHints(port: 300, interfaces: [endpoints.hosts])),
      "0a 00000c 00000000 0102ac02 0206 01040a000001"
    ),
    (.received(300), "0b 000004 00000000 0102ac02"),
    (.move(Move(number: 3, received: 300, start: 5)), "0c 000007 00000003 0102ac02 020105"),
  ]

  /// All that an honest dialer might send on an open link.
  private static let conversation: [UInt8] = [
    Frame.open(stream: 1, name: "a", channel: "").encoded, bytes("11 000003 00000001 010203"),
    bytes("20 000002 00000000 0909"), Frame.messageAbandon.encoded, Frame.ping(1).encoded,
    bytes("20 000001 00000000 68"), bytes("c8 000002 00000000 ffff"), bytes("21 000003 00000000 69 54 01"),
    golden[8].frame.encoded, Frame.credit(stream: 1, 9).encoded, bytes("11 000001 00000001 04"),
    Frame.finish(stream: 1).encoded, golden[4].frame.encoded,
  ].flatMap { $0 }

  private static func bytes(_ hex: String) -> [UInt8] { [UInt8](hex: hex.filter { $0 != " " })! }

  private func openListener() throws -> Multiplexer {
    var link = Multiplexer(role: .listener, peerName: "al")
    try feed(Self.golden[0].frame.encoded, to: &link)
    link.send(Self.golden[0].frame)
    try feed(Self.golden[1].frame.encoded, to: &link)
    link.send(.accept(SessionEndpoints()))
    link.send(.confirm)
    link.effects = LinkEffects()
    return link
  }

  private func feed(_ bytes: some Collection<UInt8>, to link: inout Multiplexer) throws {
    var rest = bytes[...]
    try link.receive { buffer in
      let part = rest.prefix(buffer.count)
      buffer.copyBytes(from: part)
      rest = rest.dropFirst(part.count)
      return part.count
    }
  }

  @Test(arguments: golden.indices) func isWrittenAndReadAsInVersionOne(index: Int) throws {
    let (frame, bytes) = (Self.golden[index].frame, Self.bytes(Self.golden[index].hex))
    #expect(frame.encoded.hex == bytes.hex)
    let decoded = try ByteReader.reading(bytes) { reader in
      let header = FrameHeader(bits: try reader.bigEndian())
      return try Frame(#require(header.kind), number: header.number, body: reader)
    }
    #expect(decoded == frame)
  }

  @Test func aDatagramIsSealedAsInVersionOne() throws {
    var channel = try DatagramChannel(secret: Array(0..<80), role: .dialer)
    let datagram = try channel.seal(MessageBody(bytes: Array("hi".utf8), type: "T").encoded)
    #expect(datagram.hex == "20212223242526270000000000000001013528d86b22365da5bded9d8b81d886fad0fde3")
  }

  @Test func readsTheSameWhereverTheBytesAreCut() async throws {
    try await crunching {
      for cut in Self.conversation.indices {
        var link = try openListener()
        try feed(Self.conversation[..<cut], to: &link)
        try feed(Self.conversation[cut...], to: &link)
        let arrivals = link.effects.arrivals
        guard arrivals.count == 4, case .stream(let stream) = arrivals[0],
          case .message(let message) = arrivals[1]
        else {
          Issue.record("cut at \(cut): \(arrivals)")
          return
        }
        let buffer = Buffer(capacity: 9)
        let count = try stream.read(into: buffer.bytes, &link.effects) ?? 0
        #expect(Array(buffer[0..<count]) == [1, 2, 3, 4] && stream.peerHasFinished)
        #expect(message == MessageBody(bytes: Array("hi".utf8), type: "T"))
        #expect(link.effects.outgoing == [.pong(1)] && link.ending?.message == "al declined: no")
      }
    }
  }

  @Test func damagedInputIsRefusedOrReadAndNeverTraps() async throws {
    try await crunching {
      var dice = Dice(seed: 11)
      var refusals = 0
      for round in 0..<3000 {
        let isOpen = round % 4 != 0
        var bytes = isOpen ? Self.conversation : Self.golden[round / 4 % Self.golden.count].frame.encoded
        for _ in 0...dice.roll(0..<4) {
          bytes[dice.roll(0..<bytes.count)] = [0, 1, 0x7F, 0xFF, dice.bytes(1)[0]][dice.roll(0..<5)]
        }
        var link = isOpen ? try openListener() : Multiplexer(role: .listener, peerName: "al")
        do { try feed(bytes, to: &link) } catch is MalformedData { refusals += 1 }
      }
      #expect((500..<3000).contains(refusals))
    }
  }

  @Test func aLongReasonIsCutBetweenCharacters() {
    let reason = Reason(message: "x" + String(repeating: "é", count: Limits.reasonSize))
    #expect(reason.message == "x" + String(repeating: "é", count: Limits.reasonSize / 2 - 1))
  }
}
