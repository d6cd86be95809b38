/// Every bound and wait on the LocalSend side.
enum LocalSendLimits {
  // MARK: Discovery

  /// A description of a device is some 300 bytes. Longer ones, and longer error replies, are dropped.
  static let descriptionBytes: Int = 8 << 10
  /// Datagrams that wait to be looked at. Further ones are lost, as they might be anyway.
  static let queuedDatagrams: Int = 64
  /// Announcements that are being answered at once. Further ones are ignored.
  static let answersAtOnce: Int = 16
  /// Listed devices, and the addresses of each. Further ones are ignored.
  static let devices: Int = 256
  static let addressesPerDevice: Int = 8
  /// The pauses between the announcements of a burst, since Wi-Fi often loses multicast.
  static let burstPauses: [Duration] = [.milliseconds(400), .seconds(2)]
  /// How often a sender that is still looking asks again: the apps announce themselves only once.
  static let searchPause: Duration = .seconds(3)
  /// How long after a sender on this machine has announced itself the receiver here corrects the record.
  static let correctionPause: Duration = .seconds(1)
  /// How long after an unknown name appears a second may still answer, each with a TLS handshake.
  static let namesakeWait: Duration = .milliseconds(300)
  /// Addresses that a scan tries at once: a whole /24, so that a scan takes no longer than one try.
  static let probesAtOnce: Int = 256
  /// How long a scan waits for a connection. A phone that saves power takes some hundred milliseconds.
  static let probeTime: Duration = .milliseconds(900)
  /// The time to connect, and for all of a call that no user has to answer.
  static let callTime: Duration = .seconds(4)
  /// The time for telling the other side of a cancellation, which the user is waiting for.
  static let farewellTime: Duration = .seconds(1)

  // MARK: Receiving

  /// The list of files in an offer: some 50,000 as the app writes them. A longer one is refused.
  static let offerBytes: Int = 16 << 20
  /// Offers that are waiting or running, in all and from one address. Further senders are told "busy".
  static let sessions: Int = 16
  static let sessionsPerAddress: Int = 3
  /// A side that moves no byte for this long is taken to be gone.
  static let patience: Duration = .seconds(60)
  /// How long after a failed upload its file is given up, unless the sender has tried again or cancelled.
  static let retryGrace: Duration = .seconds(2)
  /// Wrong PINs from one address, as in the app, before it is locked out for `lockOutTime`.
  static let wrongPINs: Int = 3
  static let lockOutTime: Duration = .seconds(300)
  /// Addresses with wrong PINs on record. Beyond it all others are locked out, as addresses are cheap.
  static let guessers: Int = 16

  // MARK: Sending

  /// How long an app may take to refuse a message, before and after it has shown that it is alive.
  static let refusalTime: Duration = .milliseconds(750)
  /// Uploads at once, as in the app: one file's round trips hide behind another's bytes.
  static let uploadsAtOnce: Int = 2
  /// Tries of a file whose checksum did not match, as in the app.
  static let uploadAttempts: Int = 3
  /// The bytes that are read before the offer to give their checksums. Files beyond it go without, so that
  /// the other user is asked within a second; TLS protects them all the same.
  static let checksummedBytes: UInt64 = 128 << 20
  /// How long a receiver that has all of a file may take to store it. Keep-alives find one that is gone.
  static let storingTime: Duration = .seconds(600)
  /// The piece in which files are read.
  static let blockBytes: Int = 256 << 10
  /// How much of a receiver's own explanation is repeated.
  static let reasonCharacters: Int = 300

}
