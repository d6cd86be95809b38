/// What a transfer came to, over all its runs. Both ends arrive at the same counts.
public struct TransferSummary: Hashable, Sendable {
  /// Files and links that the receiver holds whole: saved or identical.
  public internal(set) var fileCount: Int = 0
  /// How many of those replaced a different file or link: see ``FileResult/isReplaced``.
  public internal(set) var replacedCount: Int = 0
  /// The files that an update skipped, since the receiver has its own work under their names.
  public internal(set) var keptWorkCount: Int = 0
  /// The files and links that a mirror has not removed, since that would pass its ``RemovalLimit``. They have the
  /// status `extra`.
  public internal(set) var heldRemovalCount: Int = 0
  /// The size of the files that the receiver holds whole.
  public internal(set) var byteCount: UInt64 = 0
  /// Bytes that were not sent, because the receiver had them.
  public internal(set) var reusedByteCount: UInt64 = 0
  /// Bytes on the transfer's stream in both directions, after compression and before encryption.
  public internal(set) var wireByteCount: UInt64 = 0
  /// The time since the first run began.
  public internal(set) var duration: Duration = .zero
  /// Where the receiver holds the top-level entries, below its inbox.
  public internal(set) var savedPaths: [RelativePath] = []

  var counts: StatusCounts = StatusCounts()

  /// How many entries have this status. Folders that arrived are not counted.
  public func count(of status: FileResult.Status) -> Int { counts[status] }

  /// Whether the receiver holds all that was offered, and in a mirror no more. Check it: files that fail do not throw.
  public var isComplete: Bool { counts.total == counts[.saved] + counts[.identical] + counts[.removed] }
}

/// A count for each status. Unlike a dictionary, it costs nothing to change for every file.
struct StatusCounts: Hashable, Sendable {
  private var counts: SIMD8<Int> = .zero

  var total: Int { counts.wrappedSum() }

  subscript(status: FileResult.Status) -> Int {
    get { counts[Int(status.wireValue) - 1] }
    set { counts[Int(status.wireValue) - 1] = newValue }
  }
}

extension TransferSummary {
  /// Adds up `results` as a transfer would, for a test or a preview.
  public init(
    results: [FileResult], byteCount: UInt64 = 0, reusedByteCount: UInt64 = 0, duration: Duration = .zero
  ) {
    var tally = ResultCounter()
    for (index, result) in results.enumerated() { _ = tally.record(result, at: index, size: 0) }
    self = tally.summary
    self.byteCount = byteCount
    self.reusedByteCount = reusedByteCount
    self.duration = duration
  }
}
