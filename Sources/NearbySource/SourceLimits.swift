/// The bounds of listing, reading and watching. docs/limits.md says what happens at each.
enum SourceLimits {
  // MARK: Names and trees

  /// A `.gitignore` past this is not one.
  static let ignoreFileBytes: Int = 4 << 20
  /// Git compares each path that it is given with each file. For more, listing the whole tree is faster.
  static let gitPaths: Int = 64
  /// A key with its certificate is a few kilobytes.
  static let keyFileBytes: Int = 1 << 20
  /// Entries whose ACLs are looked up together, a millisecond's work, and the batches that may wait for that.
  static let accessBatch: Int = 512
  static let waitingAccessBatches: Int = 4
  /// The folders that are read ahead at each level of a walk, the names that one of them may hold, and the threads.
  static let foldersReadAhead: Int = 4
  static let namesReadAhead: Int = 2048
  static let readingThreads: Int = 4
  /// So many entries take longer to list than a receiver takes to call.
  static let longListing: Int = 5000

  /// The paths that are named of all that one cause has left out.
  static let omissionExamples: Int = 3

  // MARK: Rules that change

  /// A file of rules counts once it has not changed for so long, which is more than a tick of the clock. An empty one
  /// is given longer, as a shell empties a file before the command that fills it starts.
  static let ruleFileRest: Duration = .milliseconds(50)
  static let emptyRuleFileRest: Duration = .seconds(1)
  /// How often a listing begins anew because its rules have changed, before it fails.
  static let ruleFileTries: Int = 20

  // MARK: Files that change

  /// Before each further try, a file is given so long since its last change.
  static let revisionPauses: [Duration] = [.milliseconds(50), .milliseconds(250), .seconds(1)]
  /// A watch takes only the first of those, since it comes back to the file anyway.
  static let watchRevisions: Int = 1

  // MARK: Watching

  /// Changes are sent once there has been none for so long, which covers the steps of an editor's save, or else
  /// when their burst has lasted for the longest time.
  static let burstPause: Duration = .milliseconds(50)
  static let longestBurst: Duration = .seconds(1)
  /// Pages of events that are taken in at a time: a full queue's worth, so that a busy tree cannot keep a pass from starting.
  static let eventPages: Int = 256
  /// How long events gather between two looks at them, well within the pause of a burst.
  static let eventPause: Duration = .milliseconds(15)
  /// How often all is looked at that inotify says nothing of.
  static let watchPoll: Duration = .seconds(1)
  /// The pauses before what has failed is tried again, and between calls to a receiver that is away.
  static let retryPauses: ClosedRange<Duration> = .seconds(1)...(.seconds(16))
  /// The pauses after which an idle watch asks whether its copy is still there.
  static let probePauses: ClosedRange<Duration> = .seconds(4)...(.seconds(30))
  /// A receiver that has not answered for so long counts as away.
  static let callPatience: Duration = .seconds(2)
  /// When a pass does not fit, its files of up to this share of the largest one go ahead, unless that is small itself.
  static let largeFileRatio: UInt64 = 8
  static let smallestLargeFile: UInt64 = 1 << 20
  /// How often a watch lists everything, whatever it has heard.
  static let listingInterval: Duration = .seconds(3600)
  /// A tree that lacks watches rests for so many times as long as its walk took, and so does a check of its rules.
  static let scanPauses: Int = 20
  /// Notices that a watch remembers, so as to give each once. It gives no more.
  static let watchNotices: Int = 1000
}
