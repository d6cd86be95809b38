/// The commands' bounds.
enum CommandLimits {
  /// Long enough to sample a changing network, short enough not to be waited for.
  static let pingPause: Duration = .milliseconds(100)

  /// How long shell completion looks for peers; more would be felt at each Tab.
  static let completionWait: Duration = .milliseconds(350)

  /// How long it waits for a sharer to be found and to list a folder.
  static let pathCompletionWait: Duration = .seconds(1)
  /// The lines of a listing that share a write.
  static let linesAtOnce: Int = 512

  /// A wait shorter than this is not worth a message.
  static let noticeableWait: Duration = .milliseconds(400)
  /// A sender that is silent for this long after a yes is waiting for its user to compare the code.
  static let verificationHint: Duration = .milliseconds(700)
  /// A transfer that has not moved for this long is shown as stalled.
  static let stallTime: Duration = .seconds(3)
  /// From a signal to the exit, if telling the other side takes that long.
  static let shutdownTime: Duration = .seconds(5)
  /// `timeout` signals both a command and its group, so a repeat this soon is not the user insisting.
  static let signalEcho: Duration = .milliseconds(100)

  /// From this many recipients on, their own lines and bars would fill a screen, so each gets a single line.
  static let manyRecipients: Int = 4
  /// A watch's later passes get one line in so long.
  static let passLinePeriod: Duration = .seconds(5)
  /// The troubles that are remembered of a watch, so as to name each once, and the peers whose watches are.
  static let passTroubles: Int = 256

  /// How many entries `history` lists without `--since`: more than anyone scrolls through, and still at once.
  static let historyShown: Int = 1000
}
