/// The bounds of the history.
enum HistoryLimits {
  /// Room for over 100,000 ordinary entries. Past it, the oldest are dropped.
  static let bytes: Int64 = 32 << 20
  /// Entries dropped in one step, which must fit into `exitWait`.
  static let droppedAtOnce: Int64 = 32
  /// In a full history, this many offers that were never accepted stay. A flood of them pushes out nothing else.
  static let unacceptedEntries: Int64 = 1000
  /// Paths spelt out in an entry; the rest are counted. A stranger's offer gets less room.
  static let paths: Int = 1000
  static let unacceptedPaths: Int = 8

  static let reasonLength: Int = 500
  /// A watch's passes within one hour of the clock make one entry for each outcome.
  static let stretchSeconds: Int64 = 3600

  /// Entries that wait to be written, each with a text of up to 128 KiB. More are dropped.
  static let backlog: Int = 256
  /// Other writers hold the lock for a millisecond, and readers for a fraction of a second.
  static let lockWait: Duration = .seconds(3)
  /// How long a command's exit waits for its last entries: enough on a busy machine. Only a locked file takes it all.
  static let exitWait: Duration = .seconds(1)
}
