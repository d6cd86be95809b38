/// The bounds of the inbox. docs/limits.md says what happens at each.
enum InboxLimits {
  // MARK: Names and trees

  /// Room for so many names is taken at once when a path is put together.
  static let usualDepth: Int = 8

  // MARK: Reuse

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

  // MARK: Mirrors

  /// How long the trash keeps things, unless the inbox says otherwise.
  static let trashLifetime: Duration = .seconds(14 * 86_400)
  /// How long a transfer waits for another's lock on the stamps, before it goes on without them.
  static let stampLockWait: Duration = .milliseconds(250)
  /// Stamps in one row, which is read and written whole.
  static let stampsPerRow: Int = 4096
  /// Each transfer adds rows. A folder with this many more than it needs has them written anew.
  static let spareStampRows: Int = 16
  /// Places at which a moved file is looked for, newest first. The older ones are most likely gone.
  static let formerPlaces: Int = 4
}
