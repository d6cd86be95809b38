import NearbySystem

@testable import NearbyFiles
@testable import NearbyInbox
@testable import NearbySource
@testable import NearbyTransfer

extension Parser {
  static let offer: Parser = Parser(name: "offer") {
    var offer = Offer()
    offer.names = [try FileName(bytes: Array("a.txt".utf8))]
    (offer.id, offer.fileCount, offer.byteCount) = ("id", 1, 300)
    (offer.text, offer.folder, offer.retryTime) = ("hello", try RelativePath("x/y"), .seconds(60))
    offer.watchID = [1, 2]
    return [offer.wireForm]
  } read: { input in
    let offer = try Offer(decoding: input)
    try requireConfined(offer.names + (offer.folder?.components ?? []))
  }

  static let senderMessages: Parser = Parser(name: "sender-messages", seeds: sendersBlocks) { input in
    try readMessages(from: input) { (message: SenderMessage) in
      if case .entry(let entry) = message { try requireConfined([entry.name] + (entry.lostNames ?? [])) }
      if case .folders(let folders) = message { try requireConfined(folders.map(\.name)) }
    }
  }

  static let receiverMessages: Parser = Parser(name: "receiver-messages") {
    var outcome = Outcome(.saved, reason: "r", marks: [.replaced, .receiversWork, .lacksTraits])
    (outcome.newName, outcome.fingerprint) = (try FileName(bytes: [97]), 2)
    let extra = Extra(folder: 1, path: try RelativePath("a/b"), isFolder: true)
    let messages: [ReceiverMessage] = [
      .accept(.init(answersFirst: true, codecs: [.zstd], isCopyInDoubt: true, matchesFolders: true)),
      .answer(index: 0, .send(held: [1..<5, 9..<20])),
      .answer(index: 1, .list(length: 9)), .answer(index: 2, .settled(isHeld: true)),
      .result(index: 1, outcome), .done,
      .unchanged(3..<9), .extra(extra), .extrasEnd, .extraResult(extra, Outcome(.failed, reason: "r")),
      .notice("n"), .alike([0, 300]),
    ]
    return [messages.flatMap(\.encoded)]
  } read: { input in
    try readMessages(from: input) { (message: ReceiverMessage) in
      if case .result(_, let outcome) = message, let name = outcome.newName { try requireConfined([name]) }
      if case .extra(let extra) = message { try requireConfined(extra.path.components) }
    }
  }

  /// The input gets its digest here, or no change to it would be read.
  static let stampRow: Parser = Parser(name: "stamp-row") {
    let stamp = Stamp(name: try FileName("a.txt"), copy: 1, original: .init(identity: 2, proof: 3))
    return [Array(Stamp.row(of: [stamp, stamp]).dropFirst(8))]
  } read: { input in
    try requireConfined((Stamp.all(inRow: Stamp.sealed(input)) + Stamp.all(inRow: input)).map(\.name))
  }

  static let trashName: Parser = Parser(name: "trash-name") {
    [Array("2026-05-01T123000Z-2".utf8)]
  } read: { input in
    guard let time = TrashName.time(in: BytePath(input)) else { return }
    try require(input.starts(with: TrashName.name(at: time, counter: 1).bytes), "only its own names expire")
  }

  /// The first line is a path, which the rules on the other lines are matched against.
  static let exclusions: Parser = Parser(name: "exclusions") {
    [Array("src/a.o\n*.o\n!/src/**/[a-c[:digit:]]?.\\o\nbuild/ \n# note\n".utf8)]
  } read: { input in
    let lines = TextFile(decoding: input).lines.map { Array($0.bytes) }
    _ = ExclusionRules(lines: Array(lines.dropFirst())).verdict(for: lines.first ?? [], isFolder: true)
  }

  static func requireConfined(_ names: [FileName]) throws {
    let special: [[UInt8]] = [[], Array(".".utf8), Array("..".utf8)]
    for name in names.map(\.bytes) {
      try require(
        !special.contains(name) && !name.contains(0) && !name.contains(BytePath.separator),
        "a name stays inside its folder")
    }
  }

  static func readMessages<Incoming: TransferMessage>(
    from input: [UInt8], _ check: (Incoming) throws -> Void
  ) throws {
    var reader = MessageReader<Incoming>()
    var rest = input[...]
    while !rest.isEmpty {
      let space = reader.space()
      // Small pieces put boundaries inside headers and payloads alike.
      let piece = rest.prefix(min(space.count, 61))
      try require(!piece.isEmpty, "a reader that needs bytes has room for them")
      space.copyBytes(from: piece)
      reader.received(piece.count)
      rest = rest.dropFirst(piece.count)
      while let message = try reader.next() { try check(message) }
    }
  }

  private static func sendersBlocks() throws -> [[UInt8]] {
    let digest = Digest(high: 1, low: 2)
    let attributes = Attributes(permissions: 0o644, modified: Timestamp(seconds: 1, nanoseconds: 2))
    let name = try FileName(bytes: Array("a.txt".utf8))
    let kinds: [Entry.Kind] = [.file(size: 9), .folder, .link(target: "b"), .unavailable(reason: "r")]
    let entries: [SenderMessage] = kinds.map {
      var entry = Entry(index: 1, depth: 0, name: name, kind: $0, attributes: attributes)
      (entry.lostNames, entry.isAway) = ($0 == .folder ? [name, name] : nil, $0 == .unavailable(reason: "r"))
      if $0 == .folder { entry.heldFiles = [2..<4, 9..<300] }
      return .entry(entry)
    }
    let contents: [SenderMessage] = [
      .list(index: 1), .chunks([Chunk(length: 9, digest: digest)]), .file(index: 1), .hole(length: 3),
      .reuse(length: 3), .end(problem: "p"), .finish, .keep([0, 300]), .release(.all), .release(.half),
      .release(.files(602)),
      .folders([
        .init(index: 0, depth: 0, name: name),
        .init(index: 1, depth: 1, name: name, files: .init(fileCount: 2, sum: 3)),
      ]),
    ]
    var archived = Entry(index: 1, depth: 0, name: name, kind: .folder, attributes: attributes)
    var traits = Traits(mode: 0o2775, isFolder: true)
    let grants = [Traits.Grant(tag: .namedUser, rights: 6, name: "anna")]
    (traits.attributes, traits.accessList, traits.defaultList) = (["user.a": [0, 1]], grants, grants)
    (archived.attributes.traits, archived.firstName) = (traits, 1)
    let data = [UInt8](1...3).withUnsafeBytes { SenderMessage.data(digest, $0).encoded }
    let start = SenderMessage.start(.init(secret: [UInt8](repeating: 0, count: Digester.secretBytes))).encoded
    let plain = [
      start, entries.flatMap(\.encoded), data + contents.flatMap(\.encoded),
      SenderMessage.revision(archived).encoded,
    ]
    return try plain + Codec.allCases.map { try compress(plain[1], with: $0) }
  }

  private static func compress(_ block: [UInt8], with codec: Codec) throws -> [UInt8] {
    let output = Buffer(capacity: 4096)
    let count = try block.withUnsafeBytes {
      try codec.makeCompressor().compress(
        $0, level: 1, endingFrame: false, into: output[MessageHeader.size..<output.capacity])
    }
    MessageHeader(type: codec.rawValue, length: count).store(in: output.bytes)
    return Array(output[0..<MessageHeader.size + count])
  }
}
