import NearbySystem
import Testing

@testable import Nearby

@Suite(.loopback) struct MessageTests {
  private struct Move: Codable, Equatable { let square: Int }
  private struct Remark: Codable, Equatable { let text: String }

  private static let withDatagrams: SessionOptions = SessionOptions(allowsUnreliableMessages: true)

  @Test func arriveWholeAndInOrderAtEverySize() async throws {
    let sizes = [
      0, 1, Limits.batchSize - 1, Limits.batchSize, Limits.messageSize, 2, Limits.messageWindow + 1, 3,
    ]
    try await withPair { alice, bob in
      async let sent: Void = {
        for size in sizes { try await alice.session.send(sampleBytes(size), to: [bob.peer]) }
      }()
      for size in sizes {
        let message = try await bob.session.messages.next()
        let isWhole = message.bytes == sampleBytes(size)
        #expect(isWhole && message.peer == alice.peer && message.delivery == .reliable)
      }
      try await sent
      await expectError(.invalidArgument) {
        try await alice.session.send(sampleBytes(Limits.messageSize + 1))
      }
    }
  }

  @Test func goToOneSomeOrAll() async throws {
    try await withPeers(3) { peers in
      for other in peers[1...] { try await peers[0].connect(to: other) }
      let session = peers[0].session
      await expectError(.notConnected) { try await session.send([0], to: [peers[1].peer, peers[0].peer]) }
      try await session.send([1], to: [peers[1].peer, peers[1].peer])
      try await session.send([2], to: [])
      try await session.send([3])
      let first = peers[1].session.messages
      #expect(try await [first.next().bytes, first.next().bytes] == [[1], [3]])
      #expect(try await peers[2].session.messages.next().bytes == [3])
    }
  }

  @Test func valuesOfSeveralTypesShareASession() async throws {
    try await withPair { alice, bob in
      try await alice.session.send(value: Move(square: 5))
      try await alice.session.send(value: Remark(text: "check"), named: "remark")
      try await alice.session.send(value: Remark(text: "no move"), named: "Move")
      let messages = bob.session.messages
      let (move, remark, fake) = try await (messages.next(), messages.next(), messages.next())
      #expect(try move.value(as: Move.self) == Move(square: 5) && move.value(as: Remark.self) == nil)
      #expect(try remark.value(as: Remark.self, named: "remark") == Remark(text: "check"))
      await expectError(.undecodable) { try fake.value(as: Move.self) }
      await expectError(.invalidArgument) { try await alice.session.send(value: Double.nan) }
      await expectError(.invalidArgument) {
        try await alice.session.send(value: 1, named: String(repeating: "x", count: 300))
      }
    }
  }

  @Test(arguments: [0, 10_000])
  func aSenderWaitsForAPeerThatHasStoppedReading(size: Int) async throws {
    try await withPair { alice, bob in
      let bytes = sampleBytes(size)
      let cost = MessageBody(bytes: bytes, type: "").cost
      let room = (Limits.messageWindow + cost - 1) / cost
      for _ in 0..<room { try await alice.session.send(bytes) }
      #expect(try await withTimeout(.milliseconds(100)) { try await alice.session.send([9]) } == nil)
      _ = try await alice.session.ping(bob.peer)

      async let sent: Void = alice.session.send([7])
      let messages = bob.session.messages
      for _ in 0..<room { _ = try await messages.next() }
      #expect(try await messages.next().bytes == [7])
      try await sent
    }
  }

  @Test func aCancelledSendDeliversAllOrNothing() async throws {
    try await withPair { alice, bob in
      let large = sampleBytes(Limits.messageSize)
      let sending = Task {
        withUnsafeCurrentTask { $0?.cancel() }
        try await alice.session.send(large)
      }
      let wasSent = (try? await sending.value) != nil
      async let sent: Void = alice.session.send([1])
      if wasSent { #expect(try await bob.session.messages.next().bytes.count == large.count) }
      #expect(try await bob.session.messages.next().bytes == [1])
      try await sent
    }
  }

  @Test func unreliableOnesTravelAsDatagramsWhereBothAllowIt() async throws {
    try await withPeers([Self.withDatagrams, Self.withDatagrams, SessionOptions()]) { peers in
      let (alice, bob, plain) = (peers[0], peers[1], peers[2])
      for other in [bob, plain] { try await alice.connect(to: other) }
      let largest = sampleBytes(Message.Delivery.unreliable.maximumSize)
      try await alice.session.send(largest, delivery: .unreliable)
      let message = try await bob.session.messages.next()
      #expect(message.bytes == largest && message.delivery == .unreliable && message.peer == alice.peer)
      try await bob.session.send(value: Move(square: 1), to: [alice.peer], delivery: .unreliable)
      #expect(try await alice.session.messages.next().value(as: Move.self) == Move(square: 1))

      await expectError(.invalidArgument) {
        try await alice.session.send(largest + [0], delivery: .unreliable)
      }
      await expectError(.unsupported) {
        try await alice.session.send([], to: [plain.peer], delivery: .unreliable)
      }
      await expectError(.unsupported) { try await plain.session.send([], delivery: .unreliable) }
    }
  }

  @Test func forgedAndReplayedDatagramsNeverArrive() async throws {
    try await withPeers([Self.withDatagrams]) { hosts in
      let socket = try Socket.bound(.udp, port: 0)
      let sender = try await ScriptedPeer(dialling: hosts[0].advertiser.port)
      try await sender.join(hosts[0], endpoints: SessionEndpoints(datagramPort: socket.localAddress!.port))
      let secret = try sender.exportSecret(
        label: DatagramChannel.exporterLabel, count: DatagramChannel.secretSize)
      var channel = try DatagramChannel(secret: secret, role: .dialer)
      var mirror = try DatagramChannel(secret: secret, role: .listener)
      let true1 = try channel.seal([1, 0])
      let true2 = try channel.seal([2, 0])
      let forgeries = true2.indices.map { place in true2.enumerated().map { $0 == place ? $1 ^ 0x80 : $1 } }
      let others = [[], Array(true2.dropLast()), true2 + [0], try mirror.seal([3, 0])]
      let port = PeerAddress.loopback(hosts[0].session.driver.datagrams!.port).socketAddress!
      for datagram in [true1, true1] + forgeries + others + [true1, true2] {
        socket.offer(datagram: datagram, to: port)
      }
      let messages = hosts[0].session.messages
      #expect(try await [messages.next().bytes, messages.next().bytes] == [[1], [2]])
    }
  }

  @Test func theLargestDatagramFits() throws {
    var channel = try DatagramChannel(secret: sampleBytes(DatagramChannel.secretSize), role: .dialer)
    let type = String(repeating: "x", count: Limits.messageTypeSize)
    #expect(
      try channel.seal(MessageBody(bytes: sampleBytes(Limits.unreliableMessageSize), type: type).encoded)
        .count <= 1200)
  }

  @Test func theReplayWindowAdmitsEachRecentCounterOnce() async throws {
    try await crunching {
      var dice = Dice(seed: 3)
      var window = ReplayWindow()
      var seen: Set<UInt64> = []
      var highest: UInt64 = 0
      for step in 0..<5000 {
        let counter = step == 4000 ? .max : UInt64(step / 2 + dice.roll(0..<100))
        highest = max(highest, counter)
        let admitted = window.admit(counter)
        #expect(admitted == (seen.insert(counter).inserted && highest - counter < 64))
      }
    }
  }
}
