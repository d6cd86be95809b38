import Foundation
import Nearby
import NearbySystem
import Testing

@testable import NearbyFiles
@testable import NearbyInbox
@testable import NearbySource
@testable import NearbyTransfer

/// Scripted peers that break the rules, against the real other end.
@Suite(.timeLimit(.minutes(2))) struct RuleBreakerTests {
  static let secret = [UInt8](repeating: 7, count: Digester.secretBytes)
  static let start = SenderMessage.start(.init(secret: secret)).encoded

  let disk = try! Scratch()

  static func entry(_ index: Int, _ name: String, _ kind: Entry.Kind, depth: Int = 0) -> [UInt8] {
    let attributes = Attributes(permissions: 0o777, modified: nil)
    let entry = Entry(
      index: index, depth: depth, name: FileName(checked: Array(name.utf8)), kind: kind,
      attributes: attributes)
    return SenderMessage.entry(entry).encoded
  }

  static func data(_ bytes: [UInt8], digestOf hashed: [UInt8]? = nil) -> [UInt8] {
    let digest = (hashed ?? bytes).withUnsafeBytes(Digester(secret: secret).digest)
    return bytes.withUnsafeBytes { SenderMessage.data(digest, $0).encoded }
  }

  static func file(
    _ index: Int, _ name: String, size: UInt64 = 1, depth: Int = 0, _ body: [UInt8] = data([1])
  ) -> [UInt8] {
    [
      entry(index, name, .file(size: size), depth: depth), SenderMessage.file(index: index).encoded, body,
      end,
    ].flatMap { $0 }
  }

  static let end = SenderMessage.end(problem: nil).encoded
  static let finish = SenderMessage.finish.encoded

  static func compressed(_ bytes: [UInt8], _ codec: Codec) throws -> [UInt8] {
    let output = Buffer(capacity: 1 << 20)
    let count = try bytes.withUnsafeBytes {
      try codec.makeCompressor().compress($0, level: 1, endingFrame: false, into: output.bytes)
    }
    return ByteWriter { $0.bigEndian(UInt32(codec.rawValue) << 24 | UInt32(count)) }.bytes + output[0..<count]
  }

  /// Offers two files and a folder under the names `a` and `d`, then plays `script`.
  func play(_ script: [UInt8]) async throws -> Side {
    var offer = Offer()
    (offer.names, offer.fileCount, offer.folderCount, offer.byteCount) = (
      try ["a", "d"].map { try FileName($0) }, 2, 1, 2
    )
    let (inbox, side, opening) = (try await disk.inbox(), Side(), SenderMessage.offer(offer.wireForm).encoded)
    try await Pair.with { pair in
      let stream = try await pair.sending.openStream(
        named: "x", to: pair.receiver, channel: OutgoingTransfer.channel)
      try await stream.write(opening + script)
      stream.finish()
      await side.run { try await pair.nextRequest().save(into: inbox, onEvent: side.record) }
      withExtendedLifetime(stream) {}
    }
    return side
  }

  static let scripts: [String: [[UInt8]]] = [
    "parent": [start, entry(0, "d", .folder), file(1, "..", depth: 1)],
    "slash": [start, entry(0, "d", .folder), file(1, "../../outside/x", depth: 1)],
    "absolute": [start, file(0, "/tmp/x")],
    "dot": [start, entry(0, "d", .folder), entry(1, ".", .folder, depth: 1)],
    "empty": [start, entry(0, "d", .folder), file(1, "", depth: 1)],
    "NUL": [start, entry(0, "d", .folder), file(1, "x\0y", depth: 1)],
    "hidden folder": [start, entry(0, "d", .folder), file(1, ".Nearby-Partial.", depth: 1)],
    "through a link": [start, entry(0, "d", .link(target: "../outside")), file(1, "x", depth: 1)],
    "other name": [start, file(0, "b")],
    "more bytes than offered": [start, file(0, "a", size: 3, data([1, 2, 3]))],
    "more bytes than announced": [start, file(0, "a", data([1, 2]))],
    "fewer bytes than announced": [start, file(0, "a", size: 2)],
    "more folders": [start, entry(0, "d", .folder), entry(1, "e", .folder, depth: 1)],
    "a stream": [start, entry(0, "a", .file(size: nil))],
    "less than offered": [start, entry(0, "d", .folder), finish],
    "data first": [data([1])],
    "unannounced file": [start, SenderMessage.file(index: 1).encoded],
    "unasked list": [start, entry(0, "a", .file(size: 1)), SenderMessage.list(index: 0).encoded, end],
    "reuse of nothing": [start, file(0, "a", SenderMessage.reuse(length: 1).encoded)],
    "huge hole": [start, file(0, "a", SenderMessage.hole(length: .max).encoded)],
    "huge message": [start, [7, 0xFF, 0xFF, 0xFF]],
    "zstd bomb": [start, try! compressed([UInt8](repeating: 0, count: 8 << 20), .zstd)],
    "deflate bomb": [start, try! compressed([UInt8](repeating: 0, count: 8 << 20), .deflate)],
    "nested block": [start, try! compressed(compressed(finish, .zstd), .deflate)],
    "silence": [start],
  ]

  /// The words by which each script's refusal is known to be for its own fault.
  static let complaints: [String: String] = [
    "parent": "stands for a folder", "slash": "a slash", "absolute": "a slash", "dot": "stands for a folder",
    "empty": "is empty", "NUL": "a NUL", "hidden folder": "unfinished transfers",
    "through a link": "not a folder",
    "other name": "'b', which it had not offered", "more bytes than offered": "more bytes than it offered",
    "more bytes than announced": "more bytes than it announced",
    "fewer bytes than announced": "ended a file early",
    "more folders": "more files than", "a stream": "a stream that",
    "less than offered": "less than it offered",
    "data first": "'data' message is out of place", "unannounced file": "not announced",
    "unasked list": "listed a file unasked", "reuse of nothing": "does not hold",
    "huge hole": "past the limit",
    "huge message": "too long", "zstd bomb": "inflates past", "deflate bomb": "inflates past",
    "nested block": "holds another", "silence": "closed the stream",
  ]

  @Test(arguments: scripts.keys.sorted())
  func aSenderThatBreaksARuleStoresNothing(script: String) async throws {
    try disk.folder("outside")
    let side = try await play(Self.scripts[script]!.flatMap { $0 })
    let error = try #require(side.error)
    #expect(error.code == .protocolViolation && error.message.contains(Self.complaints[script]!), "\(error)")
    let stored = try disk.tree("").filter {
      $0.value != "/" && !$0.key.description.contains(".nearby-partial/")
    }
    #expect(stored == (script == "through a link" ? ["to/d": "-> ../outside"] : [:]))
  }

  @Test func aDamagedChunkIsNotStored() async throws {
    let side = try await play(Self.start + Self.file(0, "a", Self.data([1], digestOf: [2])))
    #expect(side.error?.code == .corruptData)
    #expect(try disk.status("to/a") == nil)
  }

  @Test func unknownMessagesAndFieldsAreSkipped() async throws {
    var folder = Self.entry(1, "d", .folder) + [99, 2, 1, 1]
    folder[3] += 4
    let unknown: [UInt8] = [200, 0, 0, 2, 1, 1]
    let script = [
      unknown, Self.start, Self.file(0, "a", unknown + Self.data([65])), folder,
      Self.file(2, "b", depth: 1, Self.data([66])), Self.finish,
    ]
    #expect(try await play(script.flatMap { $0 }).summary.fileCount == 2)
    #expect(try disk.tree("to") == ["a": "A", "d": "/", "d/b": "B"])
  }

  @Test func anotherOfferThanTheAcceptedOneIsRefused() async throws {
    try disk.write("from/f", "x")
    let (source, inbox) = (try await disk.source("f"), try await disk.inbox())
    try await Pair.with { pair in
      let run = Run()
      async let sent: Void = run.sender.run { try await pair.sending.send(source, to: pair.receiver) }
      let accepted = IncomingTransfer(accepting: source.makeOffer(), from: pair.sender, into: inbox)
      await run.receiver.run { try await accepted.run(pair.nextRequest()) }
      await sent
      #expect(run.receiver.error?.code == .protocolViolation && run.sender.error?.code == .cancelledByPeer)
    }
    #expect(try disk.tree("to") == [:])
  }

  static let replies: [String: ReceiverMessage] = [
    "another file": .answer(index: 5, .send(held: [])),
    "a longer list": .answer(index: 0, .list(length: 7)),
    "a range past the end": .answer(index: 0, .send(held: [0..<7])),
    "a result for nothing": .result(index: 1, Outcome(.saved)),
    "done without results": .done,
  ]

  @Test(arguments: replies.keys.sorted())
  func aReceiverThatAsksForMoreThanWasOfferedGetsNothing(reply: String) async throws {
    let source = try await Source([.bytes(Array("secret".utf8), named: FileName("f"))])
    try await Pair.with { pair in
      let side = Side()
      async let sent: Void = side.run { try await pair.sending.send(source, to: pair.receiver) }
      let stream = try await pair.nextRequest().stream
      try await stream.write(ReceiverMessage.accept(.init(answersFirst: true)).encoded)
      var reader = MessageReader<SenderMessage>()
      while try await reader.next(from: stream, reporter: nil).kind != .entry {}
      try await stream.write(Self.replies[reply]!.encoded)
      await sent
      #expect(side.error?.code == .protocolViolation)
      await #expect(throws: NearbyError.self) { _ = try await reader.next(from: stream, reporter: nil) }
    }
  }
}
