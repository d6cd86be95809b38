/// Every bound of discovery, with its reason.
enum DiscoveryLimits {
  // MARK: Sizes

  /// The largest packet that is read (RFC 6762 §17).
  static let incomingPacketBytes: Int = 9000
  /// Larger messages are split, so that they cross Ethernet and Wi-Fi unfragmented.
  static let outgoingPacketBytes: Int = 1440
  /// Discovery info as `key=value` strings. With our own keys, the record still fits one packet.
  static let infoBytes: Int = 1000
  /// Records kept for one interface: about 800 peers. Further ones are dropped until some expire.
  static let cachedRecords: Int = 4096
  /// Records kept under one name and type, pointers apart. A further one displaces the oldest.
  static let recordsPerQuestion: Int = 16
  /// Addresses listed for one peer, since each may be dialled. The least promising are dropped.
  static let addressesPerPeer: Int = 16
  /// Askers whose further known answers are awaited at once. Others are answered without the wait.
  static let deferredAskers: Int = 64
  /// Packets read from one socket before timers and the other sockets get a turn.
  static let packetsPerTurn: Int = 64

  // MARK: Lifetimes

  /// Seconds for which our port and addresses hold, and so for which a crashed peer stays listed.
  /// RFC 6762 suggests 120. The price is one small exchange every 9 s, only while someone browses.
  static let presenceTTL: UInt32 = 15
  /// Seconds for which our other records hold, and the most that we believe of anyone's.
  static let recordTTL: UInt32 = 120
  /// The most seconds in a reply to a one-shot query (RFC 6762 §6.7).
  static let oneShotReplyTTL: UInt32 = 10
  /// How long a one-shot reply holds. It is short because no goodbye would reach us the same way.
  static let unconfirmedLifetime: Duration = .seconds(4)
  /// How long one token is announced on one network, and so for how long a stranger can follow it.
  static let tokenLifetime: Duration = .seconds(900)

  // MARK: Pace

  /// Announcements after each change, 0, 1, 3 and 7 s after it: a new link may drop the first few.
  static let announcements: Int = 4
  /// Changes that come faster than this are announced together.
  static let changeInterval: Duration = .milliseconds(250)
  /// The longest pause between queries, and so the longest wait after an outage that neither end saw.
  static let longestQueryInterval: Duration = .seconds(30)

  // MARK: Avahi

  /// A daemon that takes longer to do what it is asked counts as failed. One just started needs a second.
  static let avahiPatience: Duration = .seconds(3)
  /// The same when no other back end is allowed, where giving up on a busy machine gains nothing.
  static let requiredAvahiPatience: Duration = .seconds(10)
  /// The pause between attempts to reach the daemon, when no other back end is allowed.
  static let avahiRetry: Duration = .seconds(1)
  /// How long a scope that ends waits for the daemon, which withdraws our records by itself if we exit.
  static let avahiStop: Duration = .milliseconds(250)
}
