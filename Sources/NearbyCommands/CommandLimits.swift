/// The commands' bounds and default waits.
enum CommandLimits {
  static let defaultWait: Duration = .seconds(10)
  static let defaultListWait: Duration = .seconds(1)
  static let defaultTimeout: Duration = .seconds(60)
  static let defaultRetry: Duration = .seconds(60)
  /// Covers a second multicast query and its answers, in case the first is lost.
  static let doctorWait: Duration = .milliseconds(1500)
  static let defaultPings: Int = 4
  /// Long enough to sample a changing network, short enough not to be waited for.
  static let pingPause: Duration = .milliseconds(100)

  /// 32 bits tell a household's devices apart; fewer would too easily match a name.
  static let shortestIDPrefix: Int = 8

  /// How long a last address is dialled alone. A live peer answers well within it, and discovery is spared.
  static let headStart: Duration = .milliseconds(100)
  /// The same once discovery confirms that address: it is then more likely slow, as on sleepy Wi-Fi, than dead.
  /// A dial that is dropped halfway makes the receiver warn of an abandoned exchange.
  static let confirmedHeadStart: Duration = .milliseconds(750)
  /// How long after an unknown name appears a second of that name is waited for. Responders delay their
  /// answers by 20 to 120 ms, so two of them differ by at most 100.
  static let namesakeWait: Duration = .milliseconds(120)
  /// How long one of our own has to turn up before LocalSend devices are looked for: twice what it needs.
  static let localSendDelay: Duration = .milliseconds(300)
  /// As `namesakeWait`, for LocalSend devices, each of which answers with a TLS handshake.
  static let localSendNamesakeWait: Duration = .milliseconds(300)
  /// How much longer our own discovery gets when a LocalSend device says that it speaks our protocol too.
  static let ownProtocolWait: Duration = .seconds(2)
  /// What a dial gets even when the time to look is over: enough for one lost SYN.
  static let shortestDial: Duration = .seconds(2)
  /// The pause between dials of the same addresses doubles from the first of these to the last.
  static let redialPauses: ClosedRange<Duration> = .milliseconds(250)...(.seconds(2))
  /// How long shell completion looks for peers; more would be felt at each Tab.
  static let completionWait: Duration = .milliseconds(350)

  /// Accepted transfers at once, each with its threads and buffers. Further offers are declined.
  static let runningTransfers: Int = 512
  /// At most this many notifications in `notificationPeriod`, so that a flood of offers cannot bury a desktop.
  static let notificationBurst: Int = 6
  static let notificationPeriod: Duration = .seconds(20)
  /// The longest that a receiver keeps consent for a sender that is redialling, whatever that asks for.
  static let longestConsent: Duration = .seconds(24 * 3600)
  /// How long a repeated command waits for its killed predecessor's transfer to let go of the files.
  static let handOverWait: Duration = .seconds(1)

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

  /// A change to the known devices holds their lock for one flush; only a stopped process holds it this long.
  static let lockWait: Duration = .seconds(20)
  /// How many names of an offer, and how many renames, are spelt out before the rest are counted.
  static let namesShown: Int = 8
  /// Standard input is shared among recipients in pieces of this size.
  static let streamPiece: Int = 256 << 10
  /// How many pieces one recipient may lag behind before the others wait for it.
  static let streamLag: Int = 32
}
