/// Every bound and default wait of the service.
package enum ServiceLimits {
  // MARK: Sending

  package static let searchTime: Duration = .seconds(10)
  static let answerTime: Duration = .seconds(60)
  package static let retryTime: Duration = .seconds(60)

  /// 32 bits tell a household's devices apart; fewer would too easily match a name.
  static let shortestIDPrefix: Int = 8
  /// How long a last address is dialled alone. A live peer answers well within it, and discovery is spared.
  static let headStart: Duration = .milliseconds(100)
  /// The same once discovery confirms that address: it is then more likely slow, as on sleepy Wi-Fi, than dead.
  /// A dial that is dropped halfway makes the receiver warn of an abandoned exchange.
  static let confirmedHeadStart: Duration = .milliseconds(750)
  /// How long after an unknown name appears a second of that name is waited for. Responders answer the opening
  /// query at once. Where that answer is lost, they delay theirs by 20 to 120 ms, so two differ by at most 100.
  static let namesakeWait: ClosedRange<Duration> = .milliseconds(30)...(.milliseconds(120))
  /// Within those bounds, a second device gets this many times as long as the first took.
  static let namesakePatience: Int = 3
  /// How often a list that stays open asks after the paired devices beyond a router, and after how many.
  static let distantPause: Duration = .seconds(15)
  static let distantDevices: Int = 32
  /// The networks that are remembered as open to everyone. Past it, the oldest is a strange one again.
  static let openNetworks: Int = 256
  /// How long a router has to say its hardware address while a user waits. Most take a millisecond.
  static let routerAnswer: Duration = .milliseconds(500)
  /// How long a protocol has to find a name before the next is tried too: twice what ours needs.
  static let nextProtocolDelay: Duration = .milliseconds(300)
  /// How much longer our own discovery gets when a device says that it speaks our protocol too.
  static let ownProtocolWait: Duration = .seconds(2)
  /// How long discovery has to find a name such as `localhost` before it is taken for a host's.
  static let hostNameDelay: Duration = .milliseconds(600)
  /// What a single dial gets where there is no time to look: enough for one lost SYN.
  package static let shortestDial: Duration = .seconds(2)
  /// What a dial gets that begins as the time to look runs out: enough for a live peer.
  static let lastDial: Duration = .milliseconds(500)
  /// The pause between dials of the same addresses doubles from the first of these to the last.
  static let redialPauses: ClosedRange<Duration> = .milliseconds(250)...(.seconds(2))
  /// How long after a group's latest member another may answer: a second multicast query, and its answers.
  static let groupQuiet: Duration = .milliseconds(1500)
  /// A stream is shared among recipients in pieces of this size.
  static let streamPiece: Int = 256 << 10
  /// How many pieces one recipient may lag behind before the others wait for it.
  static let streamLag: Int = 32

  /// How long a watch's later pass looks for its receiver, before it lists everything anew and looks again.
  static let passSearchTime: Duration = .seconds(60)

  // MARK: Receiving

  /// Watches whose consent is kept, and the top-level names that each may gather. Past these, it is asked for anew.
  static let watches: Int = 256
  static let watchedNames: Int = 2000
  /// Transfers that run at once, each with its threads and buffers. Further offers are declined.
  static let runningTransfers: Int = 512
  /// Consents kept for senders that may redial, each with its offer. Past it, the oldest is asked about anew.
  static let waitingTransfers: Int = 1024
  /// The longest silence that any consent outlasts: that to a watch, to a fetcher, or to a sender that is redialling.
  static let longestConsent: Duration = .seconds(24 * 3600)
  /// How long a repeated command waits for its killed predecessor's transfer to let go of the files.
  static let handOverWait: Duration = .seconds(1)

  /// Senders whose copies are looked at ahead of their offers, and how long what was seen waits for one. Past these,
  /// the copies are looked at when the offer has come.
  static let earlyLooks: Int = 4
  static let earlyLookLifetime: Duration = .seconds(300)

  /// How long each user has to confirm a pairing: enough to walk to the other machine, or log in to it.
  static let pairingTime: Duration = .seconds(300)

  // MARK: Sharing

  /// Requests that are served at once, each with its threads, buffers and list of files, and how many of them may
  /// be one device's. Further fetchers are told to dial again.
  static let runningRequests: Int = 64
  static let requestsOfOneDevice: Int = 16
  /// Fetches kept for fetchers that may redial, each with its list of files. Past it, the oldest must start anew.
  static let waitingFetches: Int = 64
  /// The longest that one is kept. A later redial is a new fetch, which still resumes.
  static let longestFetchWait: Duration = .seconds(600)
  /// Fetchers that are remembered as let in. Past it, the one that has been silent longest is asked about anew.
  static let admittedFetchers: Int = 1024
  /// How long a fetcher has to make its request, which its user may hold back to compare the code, and to take a
  /// listing.
  static let requestTime: Duration = .seconds(120)

  // MARK: Stored files

  /// The addresses and hosts that are held to one known device. Past it, the oldest is anybody's again.
  static let placesOfOneDevice: Int = 64
  /// A change to the known devices holds their lock for one flush; only a stopped process holds it this long.
  static let lockWait: Duration = .seconds(20)
  /// How often a running receiver expires its trash and its partial files.
  static let sweepInterval: Duration = .seconds(3600)
}
