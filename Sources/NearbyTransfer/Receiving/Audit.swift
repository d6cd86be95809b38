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
    fileprivate struct State {
      /// By index, a hash of each entry's folder, name, kind and size, which is odd. Or else 0, or a `heldMark`.
      var entries: [Int] = []
      var runCount: Int = 0
      var names: Set<FileName> = []
      var otherNameCount: Int = 0
      var fileCount: Int = 0
      var folderCount: Int = 0
      var bytes: UInt64 = 0
      var streamBytes: [Int: UInt64] = [:]
      var growth: Growth = Growth()
    }

    fileprivate let state: Locked<State> = Locked(State())
  }

  private let offer: Offer
  private let offeredNames: Set<FileName>
  private let sizeLimit: UInt64
  private let history: History
  /// Stands for a file that this run has counted with its folder. It is even, and another in each run.
  private let heldMark: Int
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
    self.offer = offer
    self.history = history
    heldMark = history.state.withLock {
      $0.runCount += 1
      return 2 * $0.runCount
    }
    self.sizeLimit = min(offer.intent.onlyCompares ? .max : sizeLimit ?? .max, FileLimits.bytes)
    offeredNames = Set(offer.names)
    if offer.byteCount ?? offer.dataByteCount > self.sizeLimit {
      throw NearbyError.tooLarge(limit: self.sizeLimit)
    }
  }

  /// By how much the files may outgrow the offer while they are sent.
  var growthAllowance: UInt64 {
    let offered = offer.byteCount ?? offer.dataByteCount
    // Streams may need all that is left of a limit.
    let isLimited = offer.byteCount == nil && sizeLimit < FileLimits.bytes
    return isLimited ? 0 : min(max(TransferLimits.growthBytes, offered / 10), sizeLimit - offered)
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
      let isAll = history.state.withLock {
        ($0.fileCount, $0.folderCount, $0.names.count, $0.otherNameCount)
          == (offer.fileCount, offer.folderCount, offeredNames.count, offer.otherNameCount)
      }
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
    let isOther = folder.depth == 0 && !offeredNames.contains(folder.name)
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
    try history.state.withLock { try record(entry, in: &$0) }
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
    try history.state.withLock { history in
      history.entries += repeatElement(0, count: max(0, end - history.entries.count))
      guard history.fileCount + count <= offer.fileCount,
        folder.heldFiles.allSatisfy({ history.entries[$0].allSatisfy { $0 == 0 } })
      else { throw Violation("it sent more files than it offered") }
      for index in folder.heldFiles.joined() { history.entries[index] = heldMark }
      history.fileCount += count
    }
    entryCount += count
  }

  private mutating func admit(revision entry: Entry, of index: Int) throws {
    guard entry.index == index, let firstSize = openFiles[index]?.firstSize,
      case .file(let size?) = entry.kind
    else { throw Violation("it revised something else than the file that it was sending") }
    let allowance = growthAllowance
    guard history.state.withLock({ $0.growth.admit(index, from: firstSize, to: size, allowance: allowance) })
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

  /// Counts an entry against the offer, unless an earlier run has. One that is refused leaves no trace.
  private func record(_ entry: Entry, in history: inout History.State) throws {
    var hasher = Hasher()
    hasher.combine(openFolders.last ?? -1)
    hasher.combine(entry.kind)
    entry.name.bytes.withUnsafeBytes { hasher.combine(bytes: $0) }
    let hash = hasher.finalize() | 1
    if entry.index >= history.entries.count {
      history.entries += repeatElement(0, count: entry.index + 1 - history.entries.count)
    }
    if case let mark = history.entries[entry.index], mark != 0, mark.isMultiple(of: 2) {
      guard mark != heldMark, entry.depth > 0, entry.kind != .folder, entry.kind != .file(size: nil) else {
        throw Violation("it announced something in the place of a file that the receiver holds")
      }
      try count(entry.size, in: &history)
      history.entries[entry.index] = hash
      return
    }
    guard history.entries[entry.index] == 0 else {
      guard history.entries[entry.index] == hash else { throw Violation("it came back with other entries") }
      history.bytes -= history.streamBytes.removeValue(forKey: entry.index) ?? 0
      return
    }
    let isNamed = entry.depth == 0 && offeredNames.contains(entry.name)
    let isOther = entry.depth == 0 && !isNamed
    guard
      isNamed
        ? !history.names.contains(entry.name) : !isOther || history.otherNameCount < offer.otherNameCount
    else { throw Violation("it sent '\(entry.name)', which it had not offered") }
    let isFolder = entry.kind == .folder
    guard isFolder ? history.folderCount < offer.folderCount : history.fileCount < offer.fileCount else {
      throw Violation("it sent more files than it offered")
    }
    guard entry.kind != .file(size: nil) || offer.byteCount == nil else {
      throw Violation("it sent a stream that it had not offered")
    }
    try count(entry.size, in: &history)
    history.entries[entry.index] = hash
    if isNamed { history.names.insert(entry.name) }
    if isOther { history.otherNameCount += 1 }
    if isFolder { history.folderCount += 1 } else { history.fileCount += 1 }
  }

  private func admit(length: UInt64, left: UInt64?, of index: Int) throws -> UInt64? {
    if let left { return try Self.take(length, from: left) }
    try history.state.withLock { history in
      try count(length, in: &history)
      history.streamBytes[index, default: 0] += length
    }
    return nil
  }

  private func count(_ size: UInt64, in history: inout History.State) throws {
    let bytes = history.bytes + size
    guard bytes <= offer.byteCount ?? .max else { throw Violation("it sent more bytes than it offered") }
    guard bytes <= sizeLimit else { throw NearbyError.tooLarge(limit: sizeLimit) }
    history.bytes = bytes
  }

  private static func take(_ length: UInt64, from left: UInt64) throws -> UInt64 {
    guard length <= left else { throw Violation("it sent more bytes than it announced") }
    return left - length
  }
}
