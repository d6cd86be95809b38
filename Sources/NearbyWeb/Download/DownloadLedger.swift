/// Which bytes of one file have gone to one visitor, over any number of requests. It reads no clock.
///
/// Browsers and download managers fetch a file in overlapping ranges and hang up on each once they have
/// enough, so no single request tells whether a download has succeeded.
struct DownloadLedger {
  typealias Instant = ContinuousClock.Instant

  enum Phase { case probing, running, stopped, finished }

  let size: UInt64
  private(set) var phase: Phase = .probing
  /// What has been written since the transfer began, with repeats.
  private(set) var wireBytes: UInt64 = 0
  /// How much the visitor had before the transfer began. It holds only once that has finished.
  private(set) var resumedBytes: UInt64 = 0

  private var written: RangeSet<UInt64> = RangeSet()
  /// The start of the file that a visitor seems to have from elsewhere, since it has never asked for it.
  private var presumedBytes: UInt64 = 0
  private var probedBytes: UInt64 = 0
  private var openRequests: Int = 0
  private var lastEnd: Instant?

  init(size: UInt64) { self.size = size }

  var writtenBytes: UInt64 { written.ranges.reduce(0) { $0 + $1.upperBound - $1.lowerBound } }

  var isAllWritten: Bool { written.ranges.first == 0..<size }

  /// Whether a request for `range` belongs to this download, and not to a second one.
  func continues(with range: Range<UInt64>, at now: Instant) -> Bool {
    if phase == .running && !isAllWritten { return true }
    return range != 0..<size && !((isAllWritten || phase == .finished) && isQuiet(at: now))
  }

  /// Notes a request, and returns whether a transfer begins with it. Small pieces alone begin none.
  mutating func beginRequest(for range: Range<UInt64>, isOpenEnded: Bool) -> Bool {
    openRequests += 1
    presumedBytes = min(presumedBytes, range.lowerBound)
    resumedBytes = min(resumedBytes, range.lowerBound)
    guard phase == .probing || phase == .stopped else { return false }
    probedBytes += min(range.upperBound - range.lowerBound, WebLimits.probeBytes)
    guard isOpenEnded || probedBytes >= min(size, WebLimits.probeBytes) else { return false }
    resumedBytes = isOpenEnded ? range.lowerBound : 0
    if phase == .probing { presumedBytes = resumedBytes }
    (phase, wireBytes, probedBytes) = (.running, 0, 0)
    return true
  }

  mutating func note(written range: Range<UInt64>) {
    wireBytes &+= range.upperBound - range.lowerBound
    if written.ranges.count >= WebLimits.downloadPieces { written = RangeSet(written.ranges[0]) }
    written.insert(contentsOf: range)
  }

  mutating func endRequest(at now: Instant) { (openRequests, lastEnd) = (openRequests - 1, now) }

  /// Ends the transfer if all is out or no more is asked for, and then returns whether it is whole.
  mutating func settle(at now: Instant, isForced: Bool = false) -> Bool? {
    guard isAllWritten || isForced || isQuiet(at: now) else { return nil }
    let isWhole = RangeSet(presumedBytes..<size).isSubset(of: written)
    phase = isWhole ? .finished : .stopped
    return isWhole
  }

  func isQuiet(at now: Instant) -> Bool {
    openRequests == 0 && lastEnd.map { now - $0 >= WebLimits.downloadPause } ?? true
  }
}
