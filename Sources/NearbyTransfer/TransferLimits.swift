/// The bounds of our own protocol. docs/limits.md says what happens at each.
enum TransferLimits {
  // MARK: Files that change

  /// Files may together outgrow their offer by so much, or by a tenth of it if that is more. A yes is to a size.
  static let growthBytes: UInt64 = 64 << 20

  // MARK: Offers

  /// A receiver's name for its inbox is a short digest. The rest of a longer one is dropped.
  static let folderTagBytes: Int = 32
  /// A receiver has one notice for each kind of loss. A sender shows no more than these.
  static let receiverNotices: Int = 8
  /// An offer that takes longer to arrive lets later ones pass.
  static let offerTurn: Duration = .milliseconds(250)
  /// The longest pause within an offer: one TLS record on the slowest link. Then its stream is cancelled.
  static let offerPause: Duration = .seconds(70)

  // MARK: The stream

  /// The payload of one message, and what a compressed one may inflate to.
  static let messageBytes: Int = 1 << 20
  /// Blocks between the reading and the writing thread: one being written, and one ready to follow it.
  static let spareBlocks: Int = 2
  /// Blocks in which received small files wait for a worker to write them. Past it, such files are copied.
  static let keptBlocks: Int = 16
  /// Threads that compress, or stage small files, for one transfer. With more, the thread that feeds them is the limit.
  static let workers: Int = 4
  /// Files announced and not yet ended. Twice a batch, so that one is answered while another flows.
  static let openFiles: Int = 2 * batchEntries
  /// Entries announced together when the receiver is asked first. Each batch costs about a round trip.
  static let batchEntries: Int = 4096
  /// File bytes compared before their differences flow, so that they are still cached when read again.
  static let batchBytes: UInt64 = 256 << 20
  /// Transfers that one sender runs with full windows and compressors, of up to 16 MiB each. More share theirs.
  static let unsharedTransfers: Int = 4
  /// The bytes in flight that those share. Each has a least share, which its link sets.
  static let sharedBytesInFlight: Int = 16 << 20
  /// zstd's window, as a power of two: 4 MiB on each end.
  static let compressionWindowLog: Int32 = 22

  // MARK: Reuse

  /// Chunks that a file is cut into, on average: larger files get larger chunks.
  static let typicalChunks: UInt64 = 1 << 16
  /// Chunks listed and not yet used up, over all files. A file with more, because of its many holes,
  /// is listed in part.
  static let listedChunks: Int = 1 << 18
  /// What is read of an older version while the last piece is written: long beside a thread's waking.
  static let reusedPieceBytes: Int = 1 << 20

  // MARK: Shares

  /// A fetcher's request: room for `offeredNames` paths of a usual length.
  static let requestBytes: Int = 512 << 10
  /// A sharer holds each name that it walks against a fetcher's patterns, so these bound the work that a peer can cause.
  static let fetchPatterns: Int = 2000
  static let fetchPatternBytes: Int = 1024
  /// The memory for one listing of a receiver's trash: about two million versions.
  static let versionListBytes: Int = 256 << 20

  // MARK: The inbox

  /// How long a finished file waits for others to share its flush.
  static let batchWait: Duration = .milliseconds(250)
  /// Batches waiting for the disk, before receiving pauses. It bounds the memory that their entries take.
  static let waitingBatches: Int = 6

  // MARK: Mirrors

  /// Numbers of extras in one message.
  static let keptPerMessage: Int = 4096
  /// Folders that are asked about in one message. Each answer moves the bars.
  static let summariesPerMessage: Int = 128
}
