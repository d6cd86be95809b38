/// The bounds of the inbox. docs/limits.md says what happens at each.
enum InboxLimits {
  // MARK: Names and trees

  /// Room for so many names is taken at once when a path is put together.
  static let usualDepth: Int = 8

  // MARK: Reuse

  /// No shorter file shares a chunk with another.
  static let reusableBytes: UInt64 = 48 << 10
  /// Numbered copies of equal size that are compared with an incoming file, newest first.
  static let comparedCopies: Int = 64

  // MARK: Senders of other protocols

  /// Files and folders in one offer. Such a sender lists them all at once, and the list stays in memory.
  static let foreignEntries: Int = 100_000
  /// Files begun and not finished, each of which holds a descriptor.
  static let foreignOpenFiles: Int = 64
  /// What a sender confirms of an earlier copy at a time: a tenth of a second for a phone's script.
  static let foreignPieceBytes: UInt64 = 4 << 20

  // MARK: The inbox

  /// Files that are flushed and confirmed together at least, unless they have to wait too long.
  static let batchFiles: Int = 1000
  /// Large files that end a batch early. Each holds a descriptor until it is flushed.
  static let batchOpenFiles: Int = 8
  /// Up to this many files are flushed one by one; for more, flushing the file system is faster.
  static let singleFlushes: Int = 16
  /// A larger file is worth a rename of its own, and resuming.
  static let stagedFolderFileBytes: UInt64 = 128 << 10
  /// Such files that a worker takes at a time. Fewer are not worth waking it.
  static let smallFileJob: ClosedRange<Int> = 16...128
  /// Written bytes after which the kernel is asked to start writing them out.
  static let writebackBytes: UInt64 = 8 << 20
  /// How long a transfer waits for an earlier one of the same sender and names, whose partial files it
  /// may need. Longer than a dead link takes to be noticed.
  static let predecessorWait: Duration = .seconds(20)
  /// Looks at an entry's names, each of which has found them changed, before it is given up.
  static let looks: Int = 8
  /// Kinds of folder, by disk, group and default ACL, that get a staging area in one transfer. Each holds descriptors.
  static let stagingAreas: Int = 64
  /// From this size on, trying a file's name out on an unusual file system costs less than sending it in vain.
  static let triedFileBytes: UInt64 = 256 << 10
  /// Every file system takes a file of this size.
  static let universalFileBytes: UInt64 = (1 << 31) - 1

  // MARK: Mirrors

  /// How long the trash keeps things, unless the inbox says otherwise.
  static let trashLifetime: Duration = .seconds(14 * 86_400)
  /// Of a file's versions in the trash, the last so many are not thinned.
  static let lastVersions: Int = 3
  /// Versions together keep within one part in so many of their disk.
  static let versionsShare: UInt64 = 10
  /// How often the whole trash is looked at, and how often the whole record.
  static let tendingInterval: Duration = .seconds(3600)
  /// For how long a restore can name the files whose versions have left the trash.
  static let gapLifetime: Duration = .seconds(365 * 86_400)
  static let pruningInterval: Duration = .seconds(12 * 3600)
  /// What a file needs on its disk besides its contents.
  static let roomMargin: UInt64 = 64 << 10
  /// How long a transfer waits for another's lock on the record, before it goes on without it.
  static let recordLockWait: Duration = .seconds(2)
  /// Stamps in one row, which is read and written whole.
  static let stampsPerRow: Int = 4096
  /// Each transfer adds rows. A folder with this many more than it needs has them written anew.
  static let spareStampRows: Int = 16
  /// Old copies of moved files that are held open from their comparison to their reuse.
  static let heldOldCopies: Int = 256
  /// Places at which a moved file is looked for, newest first. The older ones are most likely gone.
  static let formerPlaces: Int = 4

  // MARK: Mirrors and watches

  /// So much may go from any copy, and a watch's removals count for so long.
  static let brakeFiles: UInt64 = 100
  static let brakeBytes: UInt64 = 1_000_000_000
  static let brakeMinutes: UInt64 = 60
  /// The entries of a watched copy that are looked at before each pass, and the copies for which that is done. Past
  /// it, the watch that has been silent longest lists everything.
  static let witnesses: Int = 128
  static let watchedCopies: Int = 256
  /// How many of a trash's versions one thread looks for at a time.
  static let versionsPerJob: Int = 2048
  /// The same for the folders that are compared as a whole.
  static let foldersPerJob: Int = 8
  /// The threads that look at them while their sender is still listing.
  static let lookingThreads: Int = 4
  /// The names that such a folder may hold beyond twice its stamps.
  static let otherNamesLookedAt: Int = 1000
  /// A watch's file that was written so lately is not looked for under another name.
  static let freshFileSeconds: Int64 = 60
}
