/// The bounds of passing on. docs/rooms.md says what happens at each.
enum RelayLimits {
  // MARK: Pieces

  /// The file contents in one piece, at most: 21 ms for each member of a line at 100 Mbit/s.
  static let pieceBytes: Int = 256 << 10
  /// A step ends once its script is as long as this.
  static let scriptBytes: Int = 256 << 10
  /// A script or a piece as it travels or unpacked: either of the above, and the last lengths of a script.
  static let packedBytes: Int = pieceBytes + 64
  /// A smaller piece is not worth the messages about it, and goes inside its step.
  static let smallestPiece: Int = 4 << 10
  /// What an entry counts for in cutting, so that a piece's script stays well below `scriptBytes`.
  static let entryWeight: UInt64 = 256
  /// A smaller send is over before members could have dialled each other.
  static let smallestSend: UInt64 = 1 << 20
  /// How long the start of a piece waits for its rest to be read.
  static let cutWait: Duration = .milliseconds(200)

  // MARK: Memory

  /// The steps that a member may have been given and not yet used: these shared among all, within that range.
  static let sharedSteps: Int = 192
  static let openSteps: ClosedRange<Int> = 4...16
  /// A member keeps the pieces of so many of its last steps: 24 MiB.
  static let keptSteps: Int = 96
  /// Only pieces of so many last steps are ordered from it. The rest is time in which to fetch them.
  static let offeredSteps: Int = 72
  /// A member waits rather than get further than this ahead of the next in its line.
  static let leadSteps: Int = 48
  /// Packed pieces that the sender remembers, so that it compresses and hashes each only once: 16 MiB.
  static let rememberedPieces: Int = 64
  /// What a member holds for a sender that does not read. An honest one is told of a few things for each open step.
  static let unsentReports: Int = 1024
  /// Pieces on their way to one member, from the sender or on one link. They cannot be called back.
  static let directPieces: Int = 6
  /// The sender sends only as many of them as take this long, but two at least.
  static let directTime: Duration = .milliseconds(150)

  // MARK: Links between members

  /// Members that a sender may name to one, over all redials.
  static let namedMembers: Int = 1024
  /// Links that a member dials, and that it serves, at one time. A quarter of the latter may be one device's.
  static let links: Int = 16
  /// For reaching a member, and for the sender's word that a caller is one.
  static let dialTime: Duration = .seconds(2)
  /// A link on which nothing is wanted for this long is closed.
  static let idleTime: Duration = .seconds(2)
  /// How long a member that has all stays for those behind it.
  static let lingering: Duration = .seconds(1)
  /// How long it waits for the sender to end that.
  static let farewell: Duration = .seconds(3)

  // MARK: Passing by

  /// How often the plan is looked at while nothing happens.
  static let tick: Duration = .milliseconds(100)
  /// The least time between two looks at all members' paces.
  static let judgingPause: Duration = .milliseconds(20)
  /// A pace is taken over this much of a member's own time and so many pieces, or over four times as many.
  static let trialTime: Duration = .milliseconds(500)
  static let trialPieces: Int = 8
  /// A member is slow if a piece takes it so many times as long as it takes the head of its line.
  static let slowFactor: Double = 1.75
  /// How long the first member heads its line before the next has a turn. Each term is three times the last.
  static let firstTerm: Duration = .seconds(1)
  /// How long a member passes nothing on, once two in a row have been slow behind it.
  static let rest: Duration = .seconds(30)
  /// A member that gets no piece for this long, or for the usual time of four, gets one from the sender.
  static let patience: Duration = .seconds(3)
  /// A member whom so many others have failed is served by the sender alone, and its word against them is void.
  static let failures: Int = 3
  /// The sender's link holds a line back if a piece takes its head so many times as long as it takes the others.
  static let crowdedFactor: Double = 1.15
  /// What all shorter lines then get of that link, for each piece of the longest.
  static let sideShare: Double = 0.25
}
