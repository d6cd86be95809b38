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

  // MARK: Watching

  /// Changes are sent once there has been none for so long, which covers the steps of an editor's save, or else
  /// when their burst has lasted for the longest time.
  static let burstPause: Duration = .milliseconds(50)
  static let longestBurst: Duration = .seconds(1)
  /// Pages of events that are taken in at a time: a full queue's worth, so that a busy tree cannot keep a pass from starting.
  static let eventPages: Int = 256
  /// How often a root is looked at that is away or lacks watches, and a file of rules outside it.
  static let watchPoll: Duration = .seconds(2)
  /// A tree that lacks watches rests for so many times as long as its walk took, and so does a check of its rules.
  static let scanPauses: Int = 20
  /// Notices that a watch remembers, so as to give each once. It gives no more.
  static let watchNotices: Int = 1000
}
