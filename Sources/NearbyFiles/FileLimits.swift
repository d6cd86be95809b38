/// The bounds that both ends of every protocol share. docs/limits.md says what happens at each.
package enum FileLimits {
  // MARK: Names and trees

  /// Linux's `NAME_MAX`.
  package static let nameBytes: Int = 255
  /// Linux's `PATH_MAX`, less the final NUL.
  static let linkTargetBytes: Int = 4095
  /// Components of a path. Each folder on the way costs a descriptor while it is in use.
  package static let pathDepth: Int = 255
  /// Files, links and folders in one offer. The sender's list takes about 70 bytes for each.
  package static let entries: Int = 20_000_000
  /// Bytes in a file or an offer: far past any disk, and low enough that no sum of two overflows.
  package static let bytes: UInt64 = 1 << 62
  /// A list of paths to send: room for millions.
  package static let pathListBytes: Int = 1 << 30
  /// An archive's attributes and ACLs: of one entry, and of a run, which holds its folders' until it ends. A sender
  /// lists at most half of each.
  package static let entryTraitBytes: Int = 256 << 10
  package static let traitBytes: Int = 256 << 20

  // MARK: Watching

  /// The random bytes that name a watch.
  package static let watchIDBytes: Int = 8
  /// The names that one folder's entry says are gone. For more, the folder is listed whole.
  package static let lostNames: Int = 256
  /// The runs of indices in which a folder's entry can name the files that the receiver holds, and the files in one.
  /// A folder that needs more has its files announced.
  package static let heldRuns: Int = 4096
  package static let heldRunFiles: Int = 8192

  // MARK: Offers

  /// Top-level names spelled out. With `textBytes`, an offer still fits an invitation's context.
  package static let offeredNames: Int = 1000
  /// A message is for reading; more than this is a file.
  package static let textBytes: Int = 128 << 10
  /// A reason is one line.
  package static let reasonBytes: Int = 1024

  // MARK: The stream

  /// What is read, hashed, compressed and written at a time. Larger blocks fall out of the CPU's cache.
  package static let blockBytes: Int = 256 << 10

  // MARK: Shares

  /// Entries in one listing. The fetcher keeps about 200 bytes for each.
  package static let listedEntries: Int = 1_000_000

  // MARK: The inbox

  /// A file up to this size is read and staged whole. It has no holes that are worth keeping.
  package static let smallFileBytes: UInt64 = 16 << 10
  /// Things in protected folders that are also known by other ways to them. Each transfer looks at them first.
  static let protectedItems: Int = 10_000
  /// Links followed to protected things, which may form a loop.
  static let protectedLinks: Int = 1000
  /// Partial files are deleted when their transfer has not been resumed for this long.
  package static let partialLifetimeDays: Int64 = 14

  // MARK: Mirrors

  /// Twice the longest tick of the clock by which Linux stamps files. Two changes within one may look the same.
  static let clockTickMilliseconds: Int64 = 20
  /// The same where a file system keeps whole seconds.
  static let coarseTickMilliseconds: Int64 = 2000
  /// The least time between two progress events.
  static let progressInterval: Duration = .milliseconds(100)
}
