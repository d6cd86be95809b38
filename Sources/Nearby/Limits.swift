/// Every bound of links, invitations and sessions: its reason, and what happens when it is reached.
enum Limits {
  // MARK: Frames. A peer that passes one of these is disconnected.

  /// A peer's certificate holds one key and is under 200 bytes.
  static let certificateSize: Int = 8 << 10
  /// An invitation's context: room for an offer that lists 1,000 long names.
  static let contextSize: Int = 512 << 10
  /// Contexts of accepted invitations that a session keeps, to hold senders to them: at worst 32 MiB.
  static let acceptedContexts: Int = 64
  /// Any frame but data, messages, invitations and introductions: two labels or a reason, and room to grow.
  static let controlFrameSize: Int = 8 << 10
  /// An introduction: the profiles of a full session.
  static let introductionSize: Int = 256 << 10
  /// A stream's name or channel, which is as long as a file name.
  static let labelSize: Int = 255
  /// A reason's message is one line for a person. A longer one is cut.
  static let reasonSize: Int = 2 << 10
  /// A reason's code is a word. A longer one is cut.
  static let reasonCodeSize: Int = 64

  // MARK: Links

  /// While messages come within this of each other, their reader polls for the next, which spares waking it.
  static let messagePoll: Duration = .microseconds(200)
  /// Bytes encrypted for one `send` or taken by one `recv`. Larger batches fall out of the cache.
  static let batchSize: Int = 256 << 10
  /// Writers wait rather than take the unsent records past this. The margin over one batch lets small
  /// messages pass a bulk stream.
  static let backlogForWriters: Int = batchSize + (64 << 10)
  /// Only a peer that provokes replies and reads none gets the unsent records this far. It is disconnected.
  static let backlogSize: Int = 2 << 20
  /// Unsent bytes in the kernel: 2 ms at 1 Gbit/s, which keeps the wire busy and delays a message little.
  static let unsentInKernel: Int = 256 << 10
  /// Batches read, or connections accepted, before other sockets get a turn.
  static let turnLength: Int = 8
  /// Bytes under one key, well within the 360 GB that RFC 8446 §5.5 allows AES-GCM. Then it is replaced.
  static let bytesPerKey: Int64 = 64 << 30
  /// An idle link sends a keep-alive this often.
  static let heartbeat: Duration = .seconds(2)
  /// A link that is silent this long is lost. With one heartbeat's delay, that is within 15 s.
  static let silence: Duration = .seconds(12)
  /// After this machine has slept, or when a second link competes, a link has this long to show life.
  static let proofOfLife: Duration = .seconds(4)
  /// How long a closing link waits for the peer to read what has reached it.
  static let goodbye: Duration = .seconds(2)
  /// Bytes a second that count as progress: a fortieth of slow Bluetooth, and far above keep-alives.
  static let slowestRate: Int = 250
  /// What a packet is taken to hold when only packets can be counted: less than any path allows.
  static let smallPacketSize: Int64 = 500
  /// So few bytes take no time worth allowing for. It covers a greeting with a small context.
  static let promptSize: Int64 = 2 << 10
  /// How often a wait looks whether more than that is still on its way.
  static let deliveryCheck: Duration = .milliseconds(200)

  // MARK: Paths

  /// Sent bytes that are kept until the peer has them, to be sent again after a move: four streams' windows.
  /// Then writers wait.
  static let unacknowledgedSize: Int = 16 << 20
  /// The interfaces that a peer names, and the addresses of each. The rest are ignored.
  static let hintedInterfaces: Int = 16
  static let hintsPerInterface: Int = 4
  /// The paths that are dialled at once for one link. The rest are ignored.
  static let candidatePaths: Int = 8
  /// The time over which a rate is taken. A link that is over sooner never looks for another path.
  static let pathSample: Duration = .milliseconds(100)
  /// How often a link that sends little is looked at, and the age at which it starts to be.
  static let pathCheck: Duration = .seconds(1)
  /// A path on which bytes wait and no packet passes for this long is left, if another answers.
  static let stall: Duration = .seconds(2)
  /// The time for each of dialling a path, measuring it and moving to it. Then it is given up.
  static let pathTrial: Duration = .seconds(2)
  /// The first and the longest pause before a path is tried again. It grows fourfold in between.
  static let pathRetry: ClosedRange<Duration> = .milliseconds(500)...(.seconds(120))
  /// The first and the largest burst that measures a path: 30 ms at 1 Gbit/s.
  static let trialBurst: ClosedRange<Int> = (128 << 10)...(4 << 20)
  /// How many times faster another path must be, so that noise moves nothing.
  static let worthwhileGain: Double = 1.5

  // MARK: Slow media

  /// A frame's payload on a medium without IP, where writers wait behind two of them. A frame about paths is
  /// then held up for 3 s at 10 kB/s.
  static let slowBatchSize: Int = 16 << 10
  /// The time for dialling a path for a link that began on one, where a radio may first have to connect.
  static let slowPathTrial: Duration = .seconds(6)
  /// The longest pause before such a link tries an IP path again. One that was just raised may be slow to answer.
  static let slowPathRetry: Duration = .seconds(8)
  /// Less than this is sent before a path could be raised for it: 17 s at 30 kB/s.
  static let worthRaising: Int = 512 << 10
  /// A link that carries nothing much for this long has finished its work, and what it sends next is counted anew.
  static let pauseInWork: Duration = .seconds(10)
  /// How often a link that may need a raised path is looked at.
  static let raiseCheck: Duration = .milliseconds(250)
  /// Unread messages between two path makers. More end their round.
  static let raiseMessages: Int = 16
  /// The first and the longest pause after a round that raised nothing. It grows fourfold in between.
  static let raiseRetry: ClosedRange<Duration> = .seconds(30)...(.seconds(1800))
  /// A raised path that the link has left is kept this long, in case it comes back.
  static let raisedPathGrace: Duration = .seconds(10)
  /// A raised path is given up once the link has carried nothing much for this long.
  static let raisedPathIdle: Duration = .seconds(30)
  /// The time over which a slow medium's rate is taken, to tell a user how long it will be.
  static let slowRateSample: Duration = .seconds(4)

  // MARK: Streams

  /// Open streams that one end may have started on a link. More are refused.
  static let streamsPerLink: Int = 256
  /// Streams that a session holds for a program that has not taken them. More are refused.
  static let untakenStreams: Int = 512
  /// Bytes that may be sent on a stream that nobody has read yet. Then its writer waits.
  static let firstStreamWindow: Int = 256 << 10
  /// Bytes in flight on a stream that is being read: 200 MB/s at a round trip of 20 ms.
  static let streamWindow: Int = 4 << 20
  /// The least to which a writer may hold its bytes in flight: twice what a reader takes before it grants more.
  static let smallestFlight: Int = streamWindow / 4
  /// The unit in which unread bytes are stored.
  static let blockSize: Int = 64 << 10

  // MARK: Messages

  /// A reliable message is held whole on both ends. A larger one is refused: use a stream.
  static let messageSize: Int = 16 << 20
  /// The name of a message's type.
  static let messageTypeSize: Int = 63
  /// Unread messages from one peer. Then its sender waits.
  static let messageWindow: Int = 1 << 20
  /// What a message costs against the window beyond its bytes, so that empty ones are bounded too.
  static let messageOverhead: Int = 128
  /// Unread messages of peers that have gone. Past it, those of the next peer to go are dropped.
  static let orphanedMessagesSize: Int = 64 << 20
  /// A datagram fits the smallest IPv6 path without being fragmented.
  static let datagramSize: Int = 1200
  /// What is left of a datagram after its header, the longest type name and the seal.
  static let unreliableMessageSize: Int = 1100
  /// Unread unreliable messages in a session. More are dropped.
  static let unreadDatagrams: Int = 1024

  // MARK: Dialling and listening

  /// The head start of each address over the next, too short for a person to notice.
  static let dialStagger: Duration = .milliseconds(30)
  /// The head start of a peer's IP addresses over a radio, which covers Wi-Fi that is waking up.
  static let networkHeadStart: Duration = .seconds(1)
  /// Further dials of an invitation by radio, and the pause before each. Together they outlast the up to 3 s in
  /// which an idle Bluetooth connection is being ended, and takes no channel.
  static let radioRedials: Int = 3
  static let radioRedialPause: Duration = .milliseconds(1100)
  /// Addresses tried for one peer. The rest are ignored.
  static let addressesPerPeer: Int = 16
  /// From connecting to the invitation, not counting time in which that is arriving, and from accepting to
  /// confirming. Then the link is closed.
  static let greeting: Duration = .seconds(10)
  /// The bytes that can earn a stranger more time: the largest invitation, and what comes before it.
  static let greetingSize: Int = contextSize + (64 << 10)
  /// The least time allowed for reaching a peer, however short the wait for its answer.
  static let shortestDial: Duration = .seconds(2)
  /// How long a probe is answered.
  static let probe: Duration = .seconds(3600)
  /// Connections that have not invited yet: a quarter of the usual descriptor limit. Then one is evicted.
  static let strangers: Int = 256
  /// Unanswered invitations, which hold at most 64 MiB of context. Then one is turned away as busy.
  static let invitations: Int = 128
  /// Code exchanges that one host may have unfinished or abandoned, and how fast they are forgiven.
  /// Then its next one waits. In a minute that gives it 76 guesses at a code of a million.
  static let guessesPerHost: (burst: Double, perSecond: Double) = (16, 1)
  /// The same for all hosts together, since addresses are cheap.
  static let guessesInAll: (burst: Double, perSecond: Double) = (64, 4)
  /// How often an exchange that waits asks again.
  static let guessRetry: Duration = .milliseconds(100)
  /// An invitation that ends sooner than this was seen by nobody, and counts as an abandoned exchange.
  static let glance: Duration = .seconds(1)

  // MARK: Sessions

  /// Members of a session. Each holds a descriptor for every other.
  static let sessionSize: Int = 256
  /// Members remembered, present or not. Past it, the one absent longest is forgotten.
  static let knownMembers: Int = 1024
  /// The first and the longest pause before a member is dialled again. It doubles in between.
  static let redialPause: ClosedRange<Duration> = .milliseconds(100)...(.seconds(15))
  /// How long the higher of two peers leaves it to the lower to dial.
  static let dialCourtesy: Duration = .seconds(1)
  /// Dials of a member that does not answer: about an hour. It may still dial us.
  static let redials: Int = 240
  /// Dials of a member that has not been introduced to us: about half a minute.
  static let redialsAsStranger: Int = 8
  /// Events kept for a reader that is not reading. Then the oldest are dropped.
  static let unreadEvents: Int = 4096

  // MARK: Stored files

  /// An identity file is under 200 bytes. A larger one is damaged.
  static let identityFileSize: Int = 4 << 10
}
