/// Every bound and wait on the Quick Share side. docs/limits.md says what happens at each.
enum QuickShareLimits {
  // MARK: Discovery

  /// A device's description before it is encoded, as in Google's code. A longer one is not listed.
  static let endpointInfoBytes: Int = 131
  /// Listed devices. Further ones are ignored.
  static let devices: Int = 256
  /// How long a phone stays listed once its record has gone: Android withdraws it now and then.
  static let lingerTime: Duration = .seconds(20)
  /// How long after an unknown name appears a second device of that name may still answer.
  static let namesakeWait: Duration = .milliseconds(300)
  /// The beacons that a receiver remembers having answered, and the least time between two such answers.
  static let heardBeacons: Int = 16
  static let renewalPause: Duration = .seconds(2)

  // MARK: Lengths

  /// A frame before encryption starts. The longest real one has some 300 bytes.
  static let clearFrameBytes: Int = 4 << 10
  /// The most that Google's code reads, and so the most that is sent, or taken before consent.
  static let frameBytes: Int = 1 << 20
  /// A frame after consent: the most that any known program takes.
  static let contentFrameBytes: Int = 5 << 20
  /// All that surrounds a chunk's bytes, its names aside.
  static let frameOverhead: Int = 1 << 10
  /// An introduction, which must fit one frame. Unfinished messages together keep within it too.
  static let messageBytes: Int = frameBytes - frameOverhead
  /// Messages that are unfinished at once. Real devices have one.
  static let openMessages: Int = 8
  /// Files and texts in one offer: about what an introduction holds.
  static let attachments: Int = 20_000
  /// What is read, encrypted and signed at a time. It stays in the CPU's cache.
  static let chunkBytes: Int = 256 << 10
  /// What may wait in the kernel: enough to keep 1 Gbit/s busy through a late turn on the processor, and little enough
  /// that a cancellation soon follows it.
  static let unsentBytes: Int = 2 << 20
  /// Keep-alives that wait to be sent. Further ones are dropped.
  static let queuedKeepAlives: Int = 8
  /// Connections that have no consent yet. Then the host with the most loses its oldest.
  static let strangers: Int = 16

  // MARK: Waits

  /// How often the waits of a connection are looked at.
  static let tick: Duration = .seconds(1)
  /// For one address to take a connection. A phone that saves power takes over a second.
  static let connectTime: Duration = .seconds(3)
  /// How long a new connection may lie unused: half of what Google's code allows.
  static let idleConnectionTime: Duration = .seconds(1)
  /// From the connection to the introduction.
  static let greetingTime: Duration = .seconds(30)
  /// After this long without a write, a keep-alive is sent.
  static let keepAliveInterval: Duration = .seconds(5)
  /// A peer that neither sends a byte nor takes any contents for this long is gone.
  static let silence: Duration = .seconds(30)
  /// How long an offer waits for its answer. Phones give up after a minute.
  static let answerTime: Duration = .seconds(600)
  /// How long an accepted sender may send no contents. Its user may be comparing the PIN.
  static let patience: Duration = .seconds(120)
  /// How long a receiver that is alive may take no bytes, or take to store the last ones.
  static let storingTime: Duration = .seconds(600)
  /// How long a receiver that has ended is given to say that the connection may be closed.
  static let safeToDisconnectTime: Duration = .seconds(30)
  /// For the last frames and the peer's close, which the user is waiting for.
  static let farewellTime: Duration = .seconds(2)
  /// The pause before a handshake that is being throttled, or a listener that lacks descriptors, tries again.
  static let retryPause: Duration = .milliseconds(250)
}
