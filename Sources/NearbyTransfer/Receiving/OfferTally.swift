import Nearby
import NearbySystem

/// Counts what a sender has announced, over all runs of one transfer, against what it has offered. It does no I/O.
///
/// What it refuses leaves no trace.
struct OfferTally {
  /// What one run is held to.
  struct Bounds {
    let offer: Offer
    let names: Set<FileName>
    let sizeLimit: UInt64
    fileprivate let run: UInt32
  }

  /// What an index has stood for.
  private enum Slot: Equatable {
    case unused
    /// A file that was counted with its folder. Only a later run may announce it.
    case held(run: UInt32)
    /// The hash covers the entry's folder, name, kind and size, under a key that no peer knows.
    case announced(hash: UInt32)
  }

  var growth: Growth = Growth()

  private var slots: [Slot] = []
  private var runCount: UInt32 = 0
  private var names: Set<FileName> = []
  private var otherNameCount: Int = 0
  private var fileCount: Int = 0
  private var folderCount: Int = 0
  private var bytes: UInt64 = 0
  private var streamBytes: [Int: UInt64] = [:]

  mutating func beginRun(of offer: Offer, sizeLimit: UInt64) -> Bounds {
    runCount &+= 1
    return Bounds(offer: offer, names: Set(offer.names), sizeLimit: sizeLimit, run: runCount)
  }

  /// Whether all that was offered has been announced.
  func hasReached(_ bounds: Bounds) -> Bool {
    (fileCount, folderCount, names.count, otherNameCount)
      == (bounds.offer.fileCount, bounds.offer.folderCount, bounds.names.count, bounds.offer.otherNameCount)
  }

  /// Counts an entry, unless an earlier run has. `folder` is the index of the one that holds it.
  mutating func count(_ entry: Entry, in folder: Int?, within bounds: Bounds) throws {
    var hasher = Hasher()
    hasher.combine(folder ?? -1)
    hasher.combine(entry.kind)
    entry.name.bytes.withUnsafeBytes { hasher.combine(bytes: $0) }
    let slot = Slot.announced(hash: UInt32(truncatingIfNeeded: hasher.finalize()))
    makeSlots(upTo: entry.index + 1)
    switch slots[entry.index] {
    case .unused:
      try count(new: entry, within: bounds)
    case .held(let run):
      guard run != bounds.run, entry.depth > 0, entry.kind != .folder, entry.kind != .file(size: nil) else {
        throw Violation("it announced something in the place of a file that the receiver holds")
      }
      try add(entry.size, within: bounds)
    case .announced:
      guard slots[entry.index] == slot else { throw Violation("it came back with other entries") }
      bytes -= streamBytes.removeValue(forKey: entry.index) ?? 0
    }
    slots[entry.index] = slot
  }

  /// Counts files that get no entries. Their sizes are not counted, since they bring no bytes.
  mutating func count(held runs: [Range<Int>], within bounds: Bounds) throws {
    let count = runs.reduce(0) { $0 + $1.count }
    makeSlots(upTo: runs.last?.upperBound ?? 0)
    guard fileCount + count <= bounds.offer.fileCount, runs.joined().allSatisfy({ slots[$0] == .unused })
    else {
      throw Violation("it sent more files than it offered")
    }
    for index in runs.joined() { slots[index] = .held(run: bounds.run) }
    fileCount += count
  }

  mutating func count(_ length: UInt64, ofStream index: Int, within bounds: Bounds) throws {
    try add(length, within: bounds)
    streamBytes[index, default: 0] += length
  }

  private mutating func count(new entry: Entry, within bounds: Bounds) throws {
    let offer = bounds.offer
    let isNamed = entry.depth == 0 && bounds.names.contains(entry.name)
    let isOther = entry.depth == 0 && !isNamed
    guard isNamed ? !names.contains(entry.name) : !isOther || otherNameCount < offer.otherNameCount else {
      throw Violation("it sent '\(entry.name)', which it had not offered")
    }
    let isFolder = entry.kind == .folder
    guard isFolder ? folderCount < offer.folderCount : fileCount < offer.fileCount else {
      throw Violation("it sent more files than it offered")
    }
    guard entry.kind != .file(size: nil) || offer.byteCount == nil else {
      throw Violation("it sent a stream that it had not offered")
    }
    try add(entry.size, within: bounds)
    if isNamed { names.insert(entry.name) }
    if isOther { otherNameCount += 1 }
    if isFolder { folderCount += 1 } else { fileCount += 1 }
  }

  private mutating func add(_ size: UInt64, within bounds: Bounds) throws {
    let sum = bytes + size
    guard sum <= bounds.offer.byteCount ?? .max else { throw Violation("it sent more bytes than it offered") }
    guard sum <= bounds.sizeLimit else { throw NearbyError.tooLarge(limit: bounds.sizeLimit) }
    bytes = sum
  }

  private mutating func makeSlots(upTo count: Int) {
    if count > slots.count { slots += repeatElement(.unused, count: count - slots.count) }
  }
}
