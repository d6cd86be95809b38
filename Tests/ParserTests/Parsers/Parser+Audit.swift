import NearbySystem

@testable import NearbyFiles
@testable import NearbyInbox
@testable import NearbySource
@testable import NearbyTransfer

extension Parser {
  /// Whole conversations. Four bytes make each step, so that nearly every input is a sequence of well-formed
  /// messages, and a count of our own is kept of what the audit lets through.
  static let audit: Parser = Parser(name: "audit") {
    let head: [UInt8] = [0, 0, 0, 0, 1, 0, 0, 0, 2, 1, 9, 9]
    let listed: [UInt8] = [5, 1, 0, 0, 6, 9, 0, 0, 11, 0, 0, 0]
    let contents: [UInt8] = [7, 1, 0, 0, 8, 3, 0, 0, 9, 3, 0, 0, 10, 3, 0, 0, 11, 0, 0, 0]
    let (link, finish): ([UInt8], [UInt8]) = ([4, 2, 1, 0], [12, 0, 0, 0])
    let stream: [UInt8] = [3, 2, 1, 0, 7, 2, 0, 0, 8, 5, 0, 0, 11, 0, 0, 0]
    let (settle, redial): ([UInt8], [UInt8]) = ([13, 1, 0, 0], [14, 0, 0, 0])
    return [
      [[0], head, listed, contents, link, finish], [[0], head, redial, head, contents, link, finish],
      [[1], head, contents, stream, redial, head, settle, stream, finish],
      [[2], head, listed, settle, link, finish],
      [[0], [0, 0, 0, 0, 12, 4, 0, 1, 1, 0, 0, 1], link, finish, redial, head, contents, link, finish],
      [[0], head, contents, link, finish, [12, 1, 3, 0, 12, 2, 2, 0, 12, 3, 0, 0]],
    ].map { Array($0.joined()) }
  } read: { input in
    var conversation = try Conversation(kind: input.first ?? 0)
    let steps = Array(input.dropFirst())
    for start in stride(from: 0, to: steps.count - 3, by: 4) {
      try conversation.take(Array(steps[start..<start + 4]))
    }
  }
}

/// A sender that has offered the folder `a` and the name `b`, and what the code behind the audit would have seen.
private struct Conversation {
  private static let sizeLimit: UInt64 = 20

  private var offer: Offer = Offer()
  private let history: Audit.History = Audit.History()
  private var audit: Audit
  /// Over all runs: each entry's size, by its index and path.
  private var sizes: [[Int]: UInt64] = [:]
  private var folders: Set<[Int]> = []
  private var topNames: Set<FileName> = []
  /// The indices of the files that were left out, as held.
  private var held: Set<Int> = []
  /// In this run.
  private var vouched: [Int: Int] = [:]
  private var lineage: [Int] = []
  private var open: [Int: (key: [Int], size: UInt64?)] = [:]
  private var current: (index: Int, bytes: UInt64, isList: Bool)?
  private var isFinished: Bool = false
  /// While its word on the extras is awaited.
  private var extraCount: Int?

  init(kind: UInt8) throws {
    offer.names = [try FileName("a"), try FileName("b")]
    (offer.fileCount, offer.folderCount, offer.byteCount) = (2, 1, kind & 1 == 0 ? 9 : nil)
    offer.intent = kind & 2 == 0 ? .save : .check
    audit = try Audit(offer: offer, sizeLimit: Self.sizeLimit, history: history)
  }

  mutating func take(_ step: [UInt8]) throws {
    let (index, digest) = (Int(step[1] % 8), Digest(high: 0, low: 0))
    func size(_ byte: UInt8) -> UInt64 { byte == .max ? FileLimits.bytes : UInt64(byte) }
    func entry(_ kind: Entry.Kind) throws -> SenderMessage {
      let (name, attributes) = (
        try FileName(bytes: [97 + step[2] % 8]), Attributes(permissions: 0, modified: nil)
      )
      return .entry(
        Entry(index: index, depth: Int(step[2] / 8 % 4), name: name, kind: kind, attributes: attributes))
    }
    switch step[0] % 15 {
    case 0: try send(.start(.init(secret: [])))
    case 1:
      guard case .entry(var folder) = try entry(.folder) else { return }
      let first = index + 1 + Int(step[3] / 4 % 2)
      if step[3] % 4 > 0 { folder.heldFiles = [first..<first + Int(step[3] % 4)] }
      try send(.entry(folder))
    case 2: try send(entry(.file(size: size(step[3]))))
    case 3: try send(entry(.file(size: nil)))
    case 4: try send(entry(.link(target: "x")))
    case 5: try send(.list(index: index))
    case 6: try send(.chunks([Chunk(length: max(1, size(step[1])), digest: digest)]))
    case 7: try send(.file(index: index))
    case 8: try [UInt8](repeating: 0, count: Int(step[1])).withUnsafeBytes { try send(.data(digest, $0)) }
    case 9: try send(.hole(length: size(step[1])))
    case 10: try send(.reuse(length: size(step[1])))
    case 11 where step[2] & 0x80 != 0:
      if case .entry(let revision) = try entry(.file(size: size(step[3]))) { try send(.revision(revision)) }
    case 11 where step[2] & 0x40 != 0: try send(.unproven)
    case 11: try send(.end(problem: step[1] & 1 == 0 ? nil : "problem"))
    case 12 where step[1] == 1 && isFinished:
      extraCount = Int(step[2])
      audit.awaitVerdict(on: Int(step[2]))
    case 12 where step[1] == 2: try send(.keep([Int(step[2])]))
    case 12 where step[1] == 3: try send(.release(.half))
    case 12 where step[1] == 4:
      let files = FolderSummary.Digest(fileCount: Int(step[3] % 4))
      try send(
        .folders([
          .init(index: Int(step[2] % 4), depth: Int(step[2] / 4 % 2), name: offer.names[0], files: files)
        ]))
    case 12: try send(.finish)
    case 13 where current == nil:
      audit.close(index)
      open[index] = nil
    default:
      audit = try Audit(offer: offer, sizeLimit: Self.sizeLimit, history: history)
      (lineage, open, current, isFinished, extraCount, vouched) = ([], [:], nil, false, nil, [:])
    }
  }

  private mutating func send(_ message: SenderMessage) throws {
    try audit.admit(message)
    switch message {
    case .folders(let folders):
      try Parser.require(
        lineage.isEmpty && folders[0].depth == 0, "folders are asked about first, from the top")
      audit.vouch(for: folders)
      vouched[folders[0].index] = folders[0].files.fileCount
    case .entry(let entry): try note(entry)
    case .list(let index), .file(let index):
      try Parser.require(current == nil && open[index] != nil, "one announced file is open at a time")
      try Parser.require(message.kind == .list || offer.intent != .check, "a check carries no contents")
      current = (index, 0, message.kind == .list)
    case .chunks(let chunks): try advance(chunks[0].length, isList: true)
    case .data(_, let bytes): try advance(UInt64(bytes.count), isList: false)
    case .hole(let length), .reuse(let length): try advance(length, isList: false)
    case .end(let problem):
      guard let (index, bytes, isList) = current.take() else {
        throw Parser.Fault(broken: "an end ends a file")
      }
      guard !isList else { break }
      let size = open.removeValue(forKey: index)?.size
      try Parser.require(problem != nil || bytes == size ?? bytes, "a file that ends well is whole")
    case .finish:
      try Parser.require(
        open.isEmpty && sizes.count + held.count == 3 && topNames.count == 2, "all that was offered came")
      isFinished = true
    case .keep(let numbers):
      try Parser.require(numbers[0] < extraCount ?? 0, "only an extra that was named is kept")
    case .release: try Parser.require(extraCount.take() != nil, "nothing is said of extras out of turn")
    case .unproven: try Parser.require(current != nil, "only an open file is unproven")
    case .revision(let entry):
      let index = current.take()?.0
      guard index == entry.index, let file = open[entry.index], file.size != nil else {
        throw Parser.Fault(broken: "a revision is of the open file, which is no stream")
      }
      try Parser.require(entry.size <= (sizes[file.key] ?? 0) + audit.growthAllowance, "growth is bounded")
      open[entry.index]?.size = entry.size
    case .version: throw Parser.Fault(broken: "a transfer lists no versions")
    case .offer, .start: break
    }
    let limit = offer.byteCount ?? (offer.intent == .check ? FileLimits.bytes : Self.sizeLimit)
    try Parser.require(sizes.values.reduce(0, +) <= limit, "no more bytes come than were offered or allowed")
  }

  private mutating func note(_ entry: Entry) throws {
    try Parser.require(current == nil && entry.depth <= lineage.count, "an entry lies in an announced folder")
    lineage.removeLast(lineage.count - entry.depth)
    let key = [entry.index, Int(entry.name.bytes[0])] + lineage
    sizes[key] = entry.size
    held.remove(entry.index)
    for run in entry.heldFiles {
      try Parser.require(vouched[entry.index] == run.count, "only what the receiver holds is left out")
      held.formUnion(run)
    }
    try Parser.require(sizes.count + held.count <= 3, "no more entries come than were offered")
    if entry.depth == 0 { topNames.insert(entry.name) }
    if case .file(let size) = entry.kind { open[entry.index] = (key, size) }
    if entry.kind == .folder {
      folders.insert(key)
      lineage.append(entry.index)
    }
    try Parser.require(topNames.isSubset(of: offer.names), "only offered names come")
    try Parser.require(
      folders.count <= 1 && sizes.count - folders.count <= 2, "no more entries come than were offered")
  }

  private mutating func advance(_ length: UInt64, isList: Bool) throws {
    guard let (index, bytes, isInList) = current, isInList == isList, let file = open[index] else {
      throw Parser.Fault(broken: "bytes belong to an open file")
    }
    current = (index, bytes + length, isList)
    try Parser.require(bytes + length <= file.size ?? .max, "a file is no longer than was announced")
    if file.size == nil { sizes[file.key] = bytes + length }
  }
}
