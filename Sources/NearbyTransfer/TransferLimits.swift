/// Every bound of the transfer engine. docs/limits.md says what happens at each.
package enum TransferLimits {
  // MARK: Names and trees

  /// Linux's `NAME_MAX`.
  package static let nameBytes: Int = 255
  /// Linux's `PATH_MAX`, less the final NUL.
  static let linkTargetBytes: Int = 4095
  /// Components of a path. Each folder on the way costs a descriptor while it is in use.
  package static let pathDepth: Int = 255
  /// Room for so many names is taken at once when a path is put together.
  static let usualDepth: Int = 8
  /// Files, links and folders in one offer. The sender's list takes about 70 bytes for each.
  package static let entries: Int = 20_000_000
  /// Bytes in a file or an offer: far past any disk, and low enough that no sum of two overflows.
  package static let bytes: UInt64 = 1 << 62
  /// A `.gitignore` past this is not one.
  static let ignoreFileBytes: Int = 4 << 20
  /// A list of paths to send: room for millions.
  package static let pathListBytes: Int = 1 << 30
  /// Git compares each path that it is given with each file. For more, listing the whole tree is faster.
  static let gitPaths: Int = 64
  /// A key with its certificate is a few kilobytes.
  static let keyFileBytes: Int = 1 << 20
  /// Entries whose ACLs are looked up together, a millisecond's work, and the batches that may wait for that.
  static let accessBatch: Int = 512
  static let waitingAccessBatches: Int = 4

  /// An archive's attributes and ACLs: of one entry, and of a run, which holds its folders' until it ends. A sender
  /// lists at most half of each.
  static let entryTraitBytes: Int = 256 << 10
  static let traitBytes: Int = 256 << 20

  // MARK: Files that change

  /// Before each further try, a file is given so long since its last change.
  static let revisionPauses: [Duration] = [.milliseconds(50), .milliseconds(250), .seconds(1)]
  /// Files may together outgrow their offer by so much, or by a tenth of it if that is more. A yes is to a size.
  static let growthBytes: UInt64 = 64 << 20

  // MARK: Watching

  /// Changes are sent once there has been none for so long, which covers the steps of an editor's save, or else
  /// when their burst has lasted for the longest time.
  static let burstPause: Duration = .milliseconds(50)
  static let longestBurst: Duration = .seconds(1)
  /// Pages of events that are taken in at a time: a full queue's worth, so that a busy tree cannot keep a pass from starting.
  static let eventPages: Int = 256
  /// How often a root is looked at that is away or lacks watches.
  static let watchPoll: Duration = .seconds(2)
  /// A tree that lacks watches rests for so many times as long as its walk took.
  static let scanPauses: Int = 20
  /// Notices that a watch remembers, so as to give each once. It gives no more.
  static let watchNotices: Int = 1000
  /// The random bytes that name a watch.
  package static let watchIDBytes: Int = 8

  // MARK: Offers

  /// Top-level names spelled out. With `textBytes`, an offer still fits an invitation's context.
  package static let offeredNames: Int = 1000
  /// A message is for reading; more than this is a file.
  package static let textBytes: Int = 128 << 10
  /// A receiver's name for its inbox is a short digest. The rest of a longer one is dropped.
  static let folderTagBytes: Int = 32
  /// A receiver has one notice for each kind of loss. A sender shows no more than these.
  static let receiverNotices: Int = 8
  /// A reason is one line.
  static let reasonBytes: Int = 1024
  /// An offer that takes longer to arrive lets later ones pass.
  static let offerTurn: Duration = .milliseconds(250)
  /// The longest pause within an offer: one TLS record on the slowest link. Then its stream is cancelled.
  static let offerPause: Duration = .seconds(70)

  // MARK: The stream

  /// The payload of one message, and what a compressed one may inflate to.
  static let messageBytes: Int = 1 << 20
  /// What is read, hashed, compressed and written at a time. Larger blocks fall out of the CPU's cache.
  static let blockBytes: Int = 256 << 10
  /// Blocks between the reading and the writing thread: one being written, and one ready to follow it.
  static let spareBlocks: Int = 2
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
  /// Numbered copies of equal size that are compared with an incoming file, newest first.
  static let comparedCopies: Int = 64

  // MARK: Shares

  /// A fetcher's request: room for `offeredNames` paths of a usual length.
  static let requestBytes: Int = 512 << 10
  /// Entries in one listing. The fetcher keeps about 200 bytes for each.
  static let listedEntries: Int = 1_000_000

  // MARK: Senders of other protocols

  /// Files and folders in one offer. Such a sender lists them all at once, and the list stays in memory.
  static let foreignEntries: Int = 100_000
  /// Files begun and not finished, each of which holds a descriptor.
  static let foreignOpenFiles: Int = 64
  /// What a sender confirms of an earlier copy at a time: a tenth of a second for a phone's script.
  static let foreignPieceBytes: UInt64 = 4 << 20

  // MARK: The inbox

  /// Files that are flushed and confirmed together at least, unless `groupWait` passes first.
  static let groupFiles: Int = 1000
  /// Large files that end a group early. Each holds a descriptor until it is flushed.
  static let groupOpenFiles: Int = 8
  /// How long a finished file waits for others to share its flush.
  static let groupWait: Duration = .milliseconds(250)
  /// Groups waiting for the disk, before receiving pauses. It bounds the memory that their entries take.
  static let waitingGroups: Int = 6
  /// Up to this many files are flushed one by one; for more, flushing the file system is faster.
  static let singleFlushes: Int = 16
  /// A larger file is worth a rename of its own, and resuming.
  static let stagedFolderFileBytes: UInt64 = 128 << 10
  /// A file up to this size is gathered in memory, for a worker to stage. It has no holes that are worth keeping.
  static let smallFileBytes: UInt64 = 16 << 10
  /// Such files that a worker takes at a time. Fewer are not worth waking it.
  static let smallFileBatch: ClosedRange<Int> = 16...128
  /// Written bytes after which the kernel is asked to start writing them out.
  static let writebackBytes: UInt64 = 8 << 20
  /// How long a transfer waits for an earlier one of the same sender and names, whose partial files it
  /// may need. Longer than a dead link takes to be noticed.
  static let predecessorWait: Duration = .seconds(20)
  /// Kinds of folder, by disk, group and default ACL, that get a staging area in one transfer. Each holds descriptors.
  static let stagingAreas: Int = 64
  /// From this size on, trying a file's name out on an unusual file system costs less than sending it in vain.
  static let triedFileBytes: UInt64 = 256 << 10
  /// Every file system takes a file of this size.
  static let universalFileBytes: UInt64 = (1 << 31) - 1
  /// Things in protected folders that are also known by other ways to them. Each transfer looks at them first.
  static let protectedItems: Int = 10_000
  /// Links followed to protected things, which may form a loop.
  static let protectedLinks: Int = 1000
  /// Partial files are deleted when their transfer has not been resumed for this long.
  package static let partialLifetimeDays: Int64 = 14

  // MARK: Mirrors

  /// How long the trash keeps things, unless the inbox says otherwise.
  static let trashLifetime: Duration = .seconds(14 * 86_400)
  /// Numbers of extras in one message.
  static let keptPerMessage: Int = 4096
  /// Twice the longest tick of the clock by which Linux stamps files. Two changes within one may look the same.
  static let clockTickMilliseconds: Int64 = 20
  /// The same where a file system keeps whole seconds.
  static let coarseTickMilliseconds: Int64 = 2000
  /// How long a transfer waits for another's lock on the stamps, before it goes on without them.
  static let stampLockWait: Duration = .milliseconds(250)
  /// Stamps in one row, which is read and written whole.
  static let stampsPerRow: Int = 4096
  /// Each transfer adds rows. A folder with this many more than it needs has them written anew.
  static let spareStampRows: Int = 16
  /// Old copies of moved files that are held open from their comparison to their reuse.
  static let heldOldCopies: Int = 256
  /// Places at which a moved file is looked for, newest first. The older ones are most likely gone.
  static let formerPlaces: Int = 4

  /// The least time between two progress events.
  static let progressInterval: Duration = .milliseconds(100)
}
