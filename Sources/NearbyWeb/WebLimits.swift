/// Every bound of the web pages. docs/limits.md says what happens at each.
enum WebLimits {
  /// The ports that are tried first, so that a firewall can name them. Each kind of page has its own, so that
  /// none takes the port of another's kept address.
  static let uploadPort: UInt16 = 24817
  static let sharePort: UInt16 = 24819
  static let sendPort: UInt16 = 24820
  /// Five random bits each: 130 in all.
  static let tokenLength: Int = 26

  // MARK: Downloads

  /// Rows on one page of a listing. A phone lays out this many without a pause.
  static let listedEntries: Int = 500
  /// A larger image gets an icon. `CThumbnail.c` has the time and memory that one may take.
  static let thumbnailSourceBytes: UInt64 = 64 << 20
  /// More than a thumbnail's pixels take uncompressed.
  static let thumbnailBytes: Int = 256 << 10
  static let thumbnailsAtOnce: Int = 2
  /// What is read, and written to a connection, at a time.
  static let blockBytes: Int = 128 << 10
  /// Pieces of a file that add up to less, as when a player reads an index, are not shown as a transfer.
  static let probeBytes: UInt64 = 256 << 10
  /// How long after a visitor's last request its download is taken to be over. Clients that fetch in
  /// pieces, or retry by themselves, ask again sooner.
  static let downloadPause: Duration = .seconds(3)
  /// How often a download's progress is looked at.
  static let downloadProgressInterval: Duration = .milliseconds(100)
  /// Separate runs of bytes on record for one download. Beyond it, all but the first are forgotten.
  static let downloadPieces: Int = 4096
  /// Downloads on record. Beyond it, those that have ended are forgotten.
  static let rememberedDownloads: Int = 256
  /// Left-out files that a ZIP names; the rest are counted.
  static let namedOmissions: Int = 1000

  // MARK: Uploads

  /// The JSON that lists an upload's files: about 100,000 paths.
  static let offerBytes: Int = 12 << 20
  /// Uploads that wait for consent or run. More are turned away until one ends.
  static let openUploads: Int = 16
  /// Ended uploads whose outcome a page can still ask for, in case it missed the answer.
  static let rememberedUploads: Int = 8
  /// How long an upload waits for a visitor who has dropped out: long enough to unlock a phone again.
  static let uploadPatience: Duration = .seconds(600)
}
