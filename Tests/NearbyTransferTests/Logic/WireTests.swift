import Nearby
import NearbySystem
import Testing

@testable import NearbyFiles
@testable import NearbyInbox
@testable import NearbySource
@testable import NearbyTransfer

@Suite struct WireTests {
  static let offer: Offer = {
    var offer = Offer()
    (offer.id, offer.names, offer.fileCount, offer.folderCount) = ("0a", [try! FileName("d")], 1, 1)
    (offer.byteCount, offer.dataByteCount, offer.text, offer.folder) = (
      300, 200, "hi", try! RelativePath("x/y")
    )
    (offer.intent, offer.retryTime) = (.update, .seconds(60))
    return offer
  }()

  /// Released bytes, worked out from nearby-transfer(7). They may never change.
  static let goldenOffer =
    "01023061 020164 030100 040101 050101 0602ac02 0702c801 08026869 0903782f79 0a0101 0b013c"

  static var goldenSenderMessages: [(SenderMessage, String)] {
    let attributes = Attributes(permissions: 0o644, modified: Timestamp(seconds: 1, nanoseconds: 2))
    let entry = Entry(
      index: 1, depth: 1, name: try! FileName("f"), kind: .file(size: 300), attributes: attributes)
    let chunks = [Chunk(length: 3, digest: Digest(high: 1, low: 2)), Chunk(length: 4, digest: nil)]
    return [
      (.entry(entry), "03000017 010101 020101 030166 0402ac02 0902a403 0a0101 0b0102"),
      (.list(index: 1), "04000001 01"),
      (.chunks(chunks), "05000012 06 0000000000000001 0000000000000002 09"),
      (.file(index: 1), "06000001 01"),
      (.hole(length: 300), "08000002 ac02"),
      (.reuse(length: 5), "09000001 05"),
      (.end(problem: nil), "0a000000"),
      (.end(problem: "no"), "0a000002 6e6f"),
      (.finish, "0b000000"),
    ]
  }

  static let goldenReceiverMessages: [(ReceiverMessage, String)] = [
    (
      .accept(.init(answersFirst: true, flushes: true, codecs: [.zstd], folder: .top)),
      "20000009 0100 0300 040110 0500"
    ),
    (.answer(index: 1, .send(held: [2..<5, 6..<7])), "21000005 01 0203 0101"),
    (.answer(index: 1, .list(length: 300)), "22000003 01 ac02"),
    (.answer(index: 1, .settled(isHeld: true)), "23000002 01 01"),
    (
      .result(
        index: 1,
        {
          var outcome = Outcome(.identical)
          (outcome.newName, outcome.fingerprint) = (try! FileName("g"), 9)
          return outcome
        }()),
      "2400000c 010101 020102 030167 050109"
    ),
    (.done, "25000000"),
  ]

  static func bytes(_ hex: String) -> [UInt8] { [UInt8](hex: hex.filter { $0 != " " })! }

  /// Feeds `bytes` to a reader in pieces of `step`, and returns its messages encoded again.
  static func read<Incoming: TransferMessage>(_ bytes: [UInt8], as _: Incoming.Type, step: Int = .max) throws
    -> [[UInt8]]
  {
    var (reader, rest, messages) = (MessageReader<Incoming>(), bytes[...], [[UInt8]]())
    while !rest.isEmpty {
      let space = reader.space()
      let piece = rest.prefix(min(step, space.count))
      piece.withUnsafeBytes { space.copyMemory(from: $0) }
      reader.received(piece.count)
      rest = rest.dropFirst(piece.count)
      while let message = try reader.next() { messages.append(message.encoded) }
    }
    return messages
  }

  @Test func theOfferKeepsItsBytesAndSkipsUnknownFields() throws {
    #expect(Self.offer.wireForm == Self.bytes(Self.goldenOffer))
    #expect(try Offer(decoding: Self.bytes(Self.goldenOffer + "7f020000")) == Self.offer)
  }

  @Test(arguments: [1, 3, 1000])
  func messagesKeepTheirBytesHoweverTheyAreCut(step: Int) throws {
    let (sent, replies) = (Self.goldenSenderMessages, Self.goldenReceiverMessages)
    #expect(sent.map(\.0.encoded) == sent.map { Self.bytes($0.1) })
    #expect(replies.map(\.0.encoded) == replies.map { Self.bytes($0.1) })
    #expect(
      try Self.read(sent.flatMap(\.0.encoded), as: SenderMessage.self, step: step) == sent.map(\.0.encoded))
    #expect(
      try Self.read(replies.flatMap(\.0.encoded), as: ReceiverMessage.self, step: step)
        == replies.map(\.0.encoded))
  }

  @Test(arguments: [
    "02022e2e", "09042e2e2f78", "09022f78", "0a0109", "0405ffffffff0f", "03010a", "01011b",
    "060affffffffffffffffff01",
  ])
  func offersWithABadFieldAreRefused(field: String) {
    #expect(throws: NearbyError.self) { try Offer(decoding: Self.bytes(Self.goldenOffer + field)) }
  }

  @Test func whatIsReadFromMutatedBytesReadsBackTheSame() throws {
    var random = SeededGenerator(state: 1)
    var accepted = 0
    func mutated(_ bytes: [UInt8]) -> [UInt8] {
      var bytes = bytes
      for _ in 0...Int.random(in: 0..<3, using: &random) {
        bytes[Int.random(in: bytes.indices, using: &random)] = UInt8.random(in: 0...255, using: &random)
      }
      return bytes
    }
    func check<Incoming: TransferMessage>(_ golden: [UInt8], as type: Incoming.Type) throws {
      guard let messages = try? Self.read(mutated(golden), as: type) else { return }
      #expect(try Self.read(messages.flatMap { $0 }, as: type) == messages)
      accepted += 1
    }
    for _ in 0..<500 {
      if let offer = try? Offer(decoding: mutated(Self.offer.wireForm)) {
        #expect(try Offer(decoding: offer.wireForm) == offer)
      }
      try check(Self.goldenSenderMessages.flatMap(\.0.encoded), as: SenderMessage.self)
      try check(Self.goldenReceiverMessages.flatMap(\.0.encoded), as: ReceiverMessage.self)
    }
    #expect(accepted > 100)
  }
}
