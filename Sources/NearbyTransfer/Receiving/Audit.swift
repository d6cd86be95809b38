import Nearby
import NearbySystem

/// Holds a sender to its offer and to the order of the protocol. Every message passes it before it is
/// acted on, so the code behind it can rely on indices, depths and lengths. It does no I/O.
struct Audit {
  private struct OpenFile {
    /// As first announced, and as last.
    let firstSize: UInt64?
    var size: UInt64?
    var listedChunks: Int?
  }

  private enum Phase {
    case unstarted, between, finished
    case listing(index: Int, left: UInt64)
    /// Nil is left of a stream.
    case receiving(index: Int, left: UInt64?)
    /// It has been told of so many extras.
    case judging(count: Int)
  }

  /// What the runs of one transfer have announced. They share the offer, so coming back gains a sender nothing.
  final class History: Sendable {
    fileprivate let tally: Locked<OfferTally> = Locked(OfferTally())
  }

  private let offer: Offer
  private let bounds: OfferTally.Bounds
  private let tally: Locked<OfferTally>
  private var phase: Phase = .unstarted
  private var nextIndex: Int = 0
  /// The indices of the folders that may lie around the next entry.
  private var openFolders: [Int] = []
  private var openFiles: [Int: OpenFile] = [:]
  private var listedChunks: Int = 0
  /// The entries of this run.
  private var entryCount: Int = 0
  private var traitBytes: Int = 0
  /// How many folders have been summarised, how many of the offer's other names, and how deep the next may lie.
  private var summaries: (count: Int, otherNameCount: Int, depth: Int) = (0, 0, 0)
  /// By index, how many files the receiver has said that it holds of a folder.
  private var vouched: [Int: Int] = [:]

  /// Begins a run. A check stores nothing, so no size limit applies to it.
  ///
  /// - Throws: `tooLarge` when the offer itself is past `sizeLimit`.
  init(offer: Offer, sizeLimit: UInt64?, history: History = History()) throws {
    let sizeLimit = min(offer.intent.onlyCompares ? .max : sizeLimit ?? .max, FileLimits.bytes)
    guard offer.byteCount ?? offer.dataByteCount <= sizeLimit else {
      throw NearbyError.tooLarge(limit: sizeLimit)
    }
    (self.offer, tally) = (offer, history.tally)
    bounds = tally.withLock { $0.beginRun(of: offer, sizeLimit: sizeLimit) }
  }

  /// By how much the files may outgrow the offer while they are sent.
  var growthAllowance: UInt64 {
    let offered = offer.byteCount ?? offer.dataByteCount
    // Streams may need all that is left of a limit.
    let isLimited = offer.byteCount == nil && bounds.sizeLimit < FileLimits.bytes
    return isLimited ? 0 : min(max(TransferLimits.growthBytes, offered / 10), bounds.sizeLimit - offered)
  }

  mutating func admit(_ message: SenderMessage) throws {
    switch (phase, message) {
    case (.unstarted, .start):
      phase = .between
    case (.between, .folders(let folders)) where entryCount == 0:
      for folder in folders { try admit(folder) }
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
    case (.listing(let index, _), .revision(let entry)), (.receiving(let index, _), .revision(let entry)):
      try admit(revision: entry, of: index)
      phase = .between
    case (.listing, .unproven), (.receiving, .unproven):
      break
    case (.listing, .end):
      phase = .between
    case (.between, .file(let index)) where !offer.intent.onlyCompares:
      guard let file = openFiles[index] else { throw Violation("it sent a file that it had not announced") }
      phase = .receiving(index: index, left: file.size)
    case (.receiving(let index, let left), .data(_, let data)):
      phase = .receiving(index: index, left: try admit(length: UInt64(data.count), left: left, of: index))
    case (.receiving(let index, let left?), .hole(let length)),
      (.receiving(let index, let left?), .reuse(let length)):
      phase = .receiving(index: index, left: try Self.take(length, from: left))
    case (.receiving(let index, let left), .end(let problem)):
      guard problem != nil || left ?? 0 == 0 else { throw Violation("it ended a file early") }
      close(index)
      phase = .between
    case (.between, .finish) where openFiles.isEmpty:
      let isAll = tally.withLock { $0.hasReached(bounds) }
      // What a mirror's run left out would look extra.
      guard isAll, !offer.intent.isMirroring || entryCount == offer.entryCount else {
        throw Violation("it sent less than it offered")
      }
      phase = .finished
    case (.judging(let count), .keep(let numbers)):
      guard numbers.allSatisfy({ $0 < count }) else { throw Violation("it kept an extra that there is not") }
    case (.judging, .release):
      phase = .finished
    default:
      throw Violation(outOfPlace: message)
    }
  }

  /// Allows the sender's word on extras, which it has been told of after it had finished.
  mutating func awaitVerdict(on count: Int) { phase = .judging(count: count) }

  /// Allows the entries of these folders to stand for their files.
  mutating func vouch(for folders: [FolderSummary]) {
    for folder in folders { vouched[folder.index] = folder.files.fileCount }
  }

  /// Notes that nothing more of a file is to come, because the receiver has said so.
  mutating func close(_ index: Int) {
    listedChunks -= openFiles.removeValue(forKey: index)?.listedChunks ?? 0
  }

  private mutating func admit(_ folder: FolderSummary) throws {
    let isOther = folder.depth == 0 && !bounds.names.contains(folder.name)
    guard folder.depth <= summaries.depth, summaries.count < offer.folderCount,
      !isOther || summaries.otherNameCount < offer.otherNameCount
    else { throw Violation("it asked about folders that it had not offered") }
    summaries = (summaries.count + 1, summaries.otherNameCount + (isOther ? 1 : 0), folder.depth + 1)
  }

  private mutating func admit(_ entry: Entry) throws {
    guard entry.index >= nextIndex, entry.index < offer.entryCount else {
      throw Violation("its entries are out of order")
    }
    guard entry.depth <= openFolders.count else {
      throw Violation("it put '\(entry.name)' in something that is not a folder")
    }
    try countTraits(of: entry)
    nextIndex = entry.index + 1
    entryCount += 1
    openFolders.removeLast(openFolders.count - entry.depth)
    try tally.withLock { try $0.count(entry, in: openFolders.last, within: bounds) }
    if entry.kind == .folder { openFolders.append(entry.index) }
    if !entry.heldFiles.isEmpty { try admit(heldFilesOf: entry) }
    guard case .file(let size) = entry.kind else { return }
    guard openFiles.count < TransferLimits.openFiles else {
      throw Violation("it announced too many files at once")
    }
    openFiles[entry.index] = OpenFile(firstSize: size, size: size)
  }

  /// Their sizes are not counted, since they bring no bytes.
  private mutating func admit(heldFilesOf folder: Entry) throws {
    let (count, end) = (folder.heldFiles.reduce(0) { $0 + $1.count }, folder.heldFiles.last?.upperBound ?? 0)
    guard vouched.removeValue(forKey: folder.index) == count, end <= offer.entryCount else {
      throw Violation("it left out files that the receiver does not hold")
    }
    try tally.withLock { try $0.count(held: folder.heldFiles, within: bounds) }
    entryCount += count
  }

  private mutating func admit(revision entry: Entry, of index: Int) throws {
    guard entry.index == index, let firstSize = openFiles[index]?.firstSize,
      case .file(let size?) = entry.kind
    else { throw Violation("it revised something else than the file that it was sending") }
    let allowance = growthAllowance
    guard tally.withLock({ $0.growth.admit(index, from: firstSize, to: size, allowance: allowance) })
    else { throw Violation("it sent more bytes than it offered") }
    try countTraits(of: entry)
    close(index)
    openFiles[index] = OpenFile(firstSize: firstSize, size: size)
  }

  private mutating func countTraits(of entry: Entry) throws {
    guard entry.attributes.traits != nil || entry.firstName != nil else { return }
    guard
      offer.features.contains(.archive)
        || (offer.features.contains(.move) && entry.attributes.traits?.mode == nil)
    else {
      throw Violation("it sent an archive that it had not offered")
    }
    traitBytes += entry.attributes.traits?.byteCount ?? 0
    guard traitBytes <= FileLimits.traitBytes else { throw Violation("it sent too many attributes") }
  }

  private func admit(length: UInt64, left: UInt64?, of index: Int) throws -> UInt64? {
    if let left { return try Self.take(length, from: left) }
    try tally.withLock { try $0.count(length, ofStream: index, within: bounds) }
    return nil
  }

  private static func take(_ length: UInt64, from left: UInt64) throws -> UInt64 {
    guard length <= left else { throw Violation("it sent more bytes than it announced") }
    return left - length
  }
}
