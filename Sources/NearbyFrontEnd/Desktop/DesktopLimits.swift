/// The bounds of notifications and the clipboard.
enum DesktopLimits {
  /// Each kind of notification appears at most this often in `period`, so that no sender can bury a desktop.
  static let burst: Int = 6
  static let period: Duration = .seconds(20)
  /// Offers, or running transfers, on the screen at once. GNOME keeps no more. One address leaves room for another.
  static let standing: Int = 3
  static let standingPerHost: Int = 2
  /// How often in `nagPeriod` one stranger, and all of them, may interrupt with questions that get no yes.
  static let nagsOfOne: Int = 2
  static let nagsInAll: Int = 6
  static let nagPeriod: Duration = .seconds(600)
  /// The pause before a question that was closed returns to the list, and before one is put to a restarted server.
  static let returnPause: Duration = .milliseconds(300)
  static let restartPause: Duration = .seconds(2)
  /// Arrivals whose buttons still work, each with its text. Past it, the oldest is closed.
  static let arrivals: Int = 32

  /// A transfer that is over sooner needs no progress, and a faster refresh cannot be read.
  static let progressDelay: Duration = .seconds(2)
  static let progressPeriod: Duration = .seconds(1)
  /// GNOME shows six lines of about 50 characters, and its buttons whatever is cut. A name of this many columns
  /// shares one or two with its ID and the code, which leaves four for warnings.
  static let nameColumns: Int = 20
  /// What is offered, in a title. With a name and a verb, it leaves mako a line for the way to answer.
  static let titleColumns: Int = 22
  /// What is offered takes at most so much, so that the next line is seen too.
  static let offerColumns: Int = 100
  /// How much of a message is shown, in Unicode scalars and in lines.
  static let messageScalars: Int = 300
  static let messageLines: Int = 6
  /// So much of an address must be among what is shown for it to get a button: enough to tell its host.
  static let addressShown: Int = 100

  /// How long the bus, a service on it or a clipboard program gets to answer. Each may have to start first.
  static let answerTime: Duration = .seconds(10)
  /// How long an exit waits for the last notifications to be shown or withdrawn.
  static let exitWait: Duration = .seconds(1)
  /// The clipboard is read whole. This is several times an 8K screenshot.
  static let clipboardBytes: Int = 256 << 20
  /// How much of a file is read to tell whether it is a program or a launcher.
  static let sniffedBytes: Int = 4096
}
