import NearbySystem

/// What a sender says, in the order in which it first says each.
enum SenderMessage: TransferMessage {
  enum Kind: UInt8 {
    case offer = 1
    case start = 2
    case entry = 3
    case list = 4
    case chunks = 5
    case file = 6
    case data = 7
    case hole = 8
    case reuse = 9
    case end = 10
    case finish = 11
    case keep = 18
    case release = 19
    case revision = 24
    case unproven = 25
    case version = 26
    case folders = 60
  }

  /// How a run begins, once the offer is accepted.
  struct Start: Hashable, Sendable {
    /// Keys this run's digests.
    var secret: [UInt8]
    /// What earlier runs have settled and this one leaves out, for the progress figures.
    var doneFiles: Int = 0
    var doneBytes: UInt64 = 0

    /// Keys its summaries of folders.
    var seed: UInt64 { secret.prefix(8).reduce(0) { $0 << 8 | UInt64($1) } }
  }

  case offer([UInt8])
  case start(Start)
  /// Asks of which of these the receiver has every file.
  case folders([FolderSummary])
  case entry(Entry)
  /// Opens the chunk list of a file. `chunks` follow, then `end`.
  case list(index: Int)
  case chunks([Chunk])
  /// Opens the contents of a file. `data`, `hole` and `reuse` follow, then `end`.
  case file(index: Int)
  /// The bytes are borrowed from the reader, until its next message.
  case data(Digest, UnsafeRawBufferPointer)
  case hole(length: UInt64)
  /// The next bytes are ones that the receiver said it holds.
  case reuse(length: UInt64)
  /// Closes a list or contents. With a problem, the file is given up.
  case end(problem: String?)
  /// Closes a list or contents because the file has changed, and announces it anew.
  case revision(Entry)
  /// Comes before `end`: the file may change without a trace, so it gets no stamp.
  case unproven
  case finish
  /// The numbers of extras that have to stay.
  case keep([Int])
  /// All other extras may go, unless they come to more than the limit.
  case release(RemovalLimit)
  /// In a listing of the trash.
  case version(EarlierVersion)

  private enum StartField: UInt64 {
    case secret = 1
    case doneFiles = 2
    case doneBytes = 3
  }

  private enum ReleaseField: UInt64 {
    case half = 1
    case files = 2
  }

  func write(to writer: inout ByteWriter) -> UInt8 {
    switch self {
    case .offer(let bytes): writer.raw(bytes)
    case .start(let start):
      writer.field(StartField.secret, start.secret)
      writer.field(StartField.doneFiles, number: start.doneFiles)
      writer.field(StartField.doneBytes, number: start.doneBytes)
    case .folders(let summaries): for summary in summaries { Self.write(summary, to: &writer) }
    case .entry(let entry), .revision(let entry): entry.write(to: &writer)
    case .list(let index), .file(let index): writer.varint(UInt64(index))
    case .chunks(let chunks):
      for chunk in chunks {
        writer.varint(chunk.length << 1 | (chunk.digest == nil ? 1 : 0))
        chunk.digest?.write(to: &writer)
      }
    case .data(let digest, let bytes):
      digest.write(to: &writer)
      writer.raw(bytes)
    case .hole(let length), .reuse(let length): writer.varint(length)
    case .end(let problem): if let problem { writer.raw(problem.utf8) }
    case .keep(let numbers): for number in numbers { writer.varint(UInt64(number)) }
    case .version(let version): version.write(to: &writer)
    case .release(let limit):
      if limit == .half { writer.field(ReleaseField.half, []) }
      if case .files(let count) = limit.kind { writer.field(ReleaseField.files, number: count) }
    case .unproven, .finish: break
    }
    return kind.rawValue
  }

  init?(type: UInt8, payload: inout ByteReader) throws {
    switch Kind(rawValue: type) {
    case .offer: self = .offer(payload.bytes)
    case .start: self = .start(try Self.start(from: &payload))
    case .folders: self = .folders(try Self.summaries(from: &payload))
    case .entry: self = .entry(try Entry(from: &payload))
    case .list: self = .list(index: try payload.index())
    case .chunks: self = .chunks(try Self.chunks(from: &payload))
    case .file: self = .file(index: try payload.index())
    case .data: self = .data(try Digest(from: &payload), payload.rest)
    case .hole: self = .hole(length: try payload.size())
    case .reuse: self = .reuse(length: try payload.size())
    case .end: self = .end(problem: payload.isAtEnd ? nil : payload.reason)
    case .revision: self = .revision(try Entry(from: &payload))
    case .unproven: self = .unproven
    case .finish: self = .finish
    case .keep:
      var numbers: [Int] = []
      while !payload.isAtEnd { numbers.append(try payload.index()) }
      self = .keep(numbers)
    case .release:
      var limit = RemovalLimit.all
      try payload.fields { (field: ReleaseField, value) in
        limit = field == .half ? .half : .files(try value.count(upTo: FileLimits.entries))
      }
      self = .release(limit)
    case .version: self = .version(try EarlierVersion(from: &payload))
    case nil: return nil
    }
  }

  var kind: Kind {
    switch self {
    case .offer: .offer
    case .start: .start
    case .folders: .folders
    case .entry: .entry
    case .list: .list
    case .chunks: .chunks
    case .file: .file
    case .data: .data
    case .hole: .hole
    case .reuse: .reuse
    case .end: .end
    case .revision: .revision
    case .unproven: .unproven
    case .finish: .finish
    case .keep: .keep
    case .release: .release
    case .version: .version
    }
  }

  private static func start(from payload: inout ByteReader) throws -> Start {
    var start = Start(secret: [])
    try payload.fields { (field: StartField, value) in
      switch field {
      case .secret: start.secret = value.bytes
      case .doneFiles: start.doneFiles = try value.count(upTo: FileLimits.entries)
      case .doneBytes: start.doneBytes = try value.size()
      }
    }
    guard start.secret.count == Digester.secretBytes else {
      throw MalformedData("the secret has the wrong size")
    }
    return start
  }

  private static func write(_ summary: FolderSummary, to writer: inout ByteWriter) {
    for number in [summary.index, summary.depth, summary.files.fileCount, summary.name.bytes.count] {
      writer.varint(UInt64(number))
    }
    writer.raw(summary.name.bytes)
    if summary.files.fileCount > 0 { writer.bigEndian(summary.files.sum) }
  }

  private static func summaries(from payload: inout ByteReader) throws -> [FolderSummary] {
    var summaries: [FolderSummary] = []
    while !payload.isAtEnd {
      guard summaries.count < TransferLimits.summariesPerMessage else {
        throw MalformedData("a folder is one too many")
      }
      let (index, depth) = (try payload.index(), try payload.count(upTo: FileLimits.pathDepth - 1))
      let count = try payload.count(upTo: FileLimits.entries)
      let name = ByteReader(try payload.raw(try payload.count(upTo: FileLimits.nameBytes)))
      let files = FolderSummary.Digest(fileCount: count, sum: count > 0 ? try payload.bigEndian() : 0)
      summaries.append(FolderSummary(index: index, depth: depth, name: try name.fileName(), files: files))
    }
    return summaries
  }

  private static func chunks(from payload: inout ByteReader) throws -> [Chunk] {
    var chunks: [Chunk] = []
    while !payload.isAtEnd {
      let value = try payload.varint()
      guard (1...FileLimits.bytes).contains(value >> 1), chunks.count < TransferLimits.listedChunks else {
        throw MalformedData("a chunk is empty, too long or one too many")
      }
      chunks.append(Chunk(length: value >> 1, digest: value & 1 == 1 ? nil : try Digest(from: &payload)))
    }
    return chunks
  }
}
