import Nearby

/// Holds a sender to its offer and to the order of the protocol. Every message passes it before it is
/// acted on, so the code behind it can rely on indices, depths and lengths. It does no I/O.
struct Audit {
  private struct OpenFile {
    let size: UInt64?
    var listedChunks: Int?
  }

  private enum Phase {
    case unstarted, between, finished
    case listing(index: Int, left: UInt64)
    /// Nil is left of a stream.
    case receiving(index: Int, left: UInt64?)
  }

  private let offer: Offer
  private let sizeLimit: UInt64
  private var phase: Phase = .unstarted
  private var unsentNames: Set<FileName>
  private var otherNamesLeft: Int
  private var filesLeft: Int
  private var foldersLeft: Int
  private var bytes: UInt64 = 0
  private var nextIndex: Int = 0
  /// How many folders lie around the next entry at most.
  private var openFolders: Int = 0
  private var openFiles: [Int: OpenFile] = [:]
  private var listedChunks: Int = 0

  /// - Throws: `tooLarge` when the offer itself is past `sizeLimit`.
  init(offer: Offer, sizeLimit: UInt64?) throws {
    self.offer = offer
    self.sizeLimit = min(sizeLimit ?? .max, TransferLimits.bytes)
    unsentNames = Set(offer.names)
    otherNamesLeft = offer.otherNameCount
    (filesLeft, foldersLeft) = (offer.fileCount, offer.folderCount)
    if offer.byteCount ?? offer.dataByteCount > self.sizeLimit {
      throw NearbyError.tooLarge(limit: self.sizeLimit)
    }
  }

  mutating func admit(_ message: SenderMessage) throws {
    switch (phase, message) {
    case (.unstarted, .start):
      phase = .between
    case (.between, .entry(let entry)):
      try admit(entry)
    case (.between, .list(let index)):
      guard let file = openFiles[index], file.listedChunks == nil else {
        throw Violation("it listed a file unasked")
      }
      openFiles[index]?.listedChunks = 0
      phase = .listing(index: index, left: file.size ?? 0)
    case (.listing(let index, let left), .chunks(let chunks)):
      listedChunks += chunks.count
      openFiles[index]?.listedChunks? += chunks.count
      guard listedChunks <= TransferLimits.listedChunks else { throw Violation("it listed too many chunks") }
      phase = .listing(index: index, left: try chunks.reduce(left) { try Self.take($1.length, from: $0) })
    case (.listing, .end):
      phase = .between
    case (.between, .file(let index)):
      guard let file = openFiles[index] else { throw Violation("it sent a file that it had not announced") }
      phase = .receiving(index: index, left: file.size)
    case (.receiving(let index, let left), .data(_, let data)):
      phase = .receiving(index: index, left: try admit(length: UInt64(data.count), left: left))
    case (.receiving(let index, let left?), .hole(let length)),
      (.receiving(let index, let left?), .reuse(let length)):
      phase = .receiving(index: index, left: try Self.take(length, from: left))
    case (.receiving(let index, let left), .end(let problem)):
      guard problem != nil || left ?? 0 == 0 else { throw Violation("it ended a file early") }
      close(index)
      phase = .between
    case (.between, .finish) where openFiles.isEmpty:
      phase = .finished
    default:
      throw Violation(outOfPlace: message)
    }
  }

  /// Notes that nothing more of a file is to come, because the receiver has said so.
  mutating func close(_ index: Int) {
    listedChunks -= openFiles.removeValue(forKey: index)?.listedChunks ?? 0
  }

  private mutating func admit(_ entry: Entry) throws {
    guard entry.index >= nextIndex, entry.index < offer.entryCount else {
      throw Violation("its entries are out of order")
    }
    guard entry.depth <= openFolders else {
      throw Violation("it put '\(entry.name)' in something that is not a folder")
    }
    nextIndex = entry.index + 1
    openFolders = entry.depth + (entry.kind == .folder ? 1 : 0)
    if entry.depth == 0, unsentNames.remove(entry.name) == nil {
      guard otherNamesLeft > 0 else { throw Violation("it sent '\(entry.name)', which it had not offered") }
      otherNamesLeft -= 1
    }
    if entry.kind == .folder { foldersLeft -= 1 } else { filesLeft -= 1 }
    guard filesLeft >= 0, foldersLeft >= 0 else { throw Violation("it sent more files than it offered") }
    guard case .file(let size) = entry.kind else { return }
    guard size != nil || offer.byteCount == nil else {
      throw Violation("it sent a stream that it had not offered")
    }
    guard openFiles.count < TransferLimits.openFiles else {
      throw Violation("it announced too many files at once")
    }
    try count(entry.size)
    openFiles[entry.index] = OpenFile(size: size)
  }

  private mutating func admit(length: UInt64, left: UInt64?) throws -> UInt64? {
    if let left { return try Self.take(length, from: left) }
    try count(length)
    return nil
  }

  private mutating func count(_ size: UInt64) throws {
    bytes += size
    guard bytes <= offer.byteCount ?? .max else { throw Violation("it sent more bytes than it offered") }
    guard bytes <= sizeLimit else { throw NearbyError.tooLarge(limit: self.sizeLimit) }
  }

  private static func take(_ length: UInt64, from left: UInt64) throws -> UInt64 {
    guard length <= left else { throw Violation("it sent more bytes than it announced") }
    return left - length
  }
}
