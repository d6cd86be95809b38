/// Every bound of the web pages. docs/web.md says what happens at each.
enum WebLimits {
  /// The port that is tried first, so that a firewall can name it.
  static let defaultPort: UInt16 = 24817
  /// Five random bits each: 130 in all.
  static let tokenLength: Int = 26

  // MARK: Downloads

  /// Rows on one page of a listing. A phone lays out this many without a pause.
  static let listedEntries: Int = 500
  /// A preview is the image itself, so a larger one gets an icon.
  static let previewBytes: UInt64 = 16 << 20
  /// What is read, and written to a connection, at a time.
  static let blockBytes: Int = 128 << 10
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
