/// The commands' bounds and default waits.
enum CommandLimits {
  static let defaultListWait: Duration = .seconds(1)
  /// Covers a second multicast query and its answers, in case the first is lost.
  static let doctorWait: Duration = .milliseconds(1500)
  /// Over Bluetooth, hearing an advertisement and connecting each take up to 1.28 s, and more when one is missed.
  static let radioListWait: Duration = .seconds(6)
  static let radioSearchTime: Duration = .seconds(20)
  static let defaultPings: Int = 4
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

  /// The longest that an offer waits for its number, which takes well under a millisecond on a sound disk.
  static let numberWait: Duration = .milliseconds(200)
  /// The numbers of transfers that could not be counted: beyond any count, and too many for two to meet.
  static let drawnNumbers: Range<Int> = 1_000_000_000..<10_000_000_000

  /// How long a receiver has to answer on its control socket. One that takes longer is most likely suspended.
  static let controlWait: Duration = .seconds(2)
  /// A control request holds at most a path, in hexadecimal or escaped.
  static let controlRequestBytes: Int = 32 << 10
  /// Clients of a control socket, each with a descriptor. Past it, the oldest is dropped.
  static let controlClients: Int = 64
  /// The changes within this time reach a watcher as one.
  static let watchPause: Duration = .milliseconds(100)
  /// How many declined devices a receiver remembers for `nearpeer trust NAME`.
  static let declinedDevices: Int = 32

  /// From this many recipients on, their own lines and bars would fill a screen, so each gets a single line.
  static let manyRecipients: Int = 4
  /// A watch's later passes get one line in so long.
  static let passLinePeriod: Duration = .seconds(5)
  /// The troubles that are remembered of a watch, so as to name each once, and the peers whose watches are.
  static let passTroubles: Int = 256

  /// How many names of an offer, and how many renames, are spelt out before the rest are counted.
  static let namesShown: Int = 8
  /// How many entries `history` lists without `--since`: more than anyone scrolls through, and still at once.
  static let historyShown: Int = 1000
}
