extension Offer {
  /// What an offer may ask for besides its intent.
  ///
  /// A yes covers them. The receiver announces which it honours, and the sender stops before any contents if
  /// one would be ignored.
  public struct Features: OptionSet, Hashable, Sendable {
    /// Keep every replaced file in the trash.
    public static let backup: Features = Features(rawValue: 1 << 0)
    /// Skip a file that is newer at the receiver.
    public static let keepNewer: Features = Features(rawValue: 1 << 1)
    /// Also keep hard links, extended attributes, ACLs, and modes without the umask. It needs a source
    /// that was listed with ``Source/Options/isArchive``.
    public static let archive: Features = Features(rawValue: 1 << 2)
    /// Compare by reading every byte, whatever the stamps say. Without it, an update may confirm files that
    /// nobody has read, and those are not removed as sources.
    public static let checksum: Features = Features(rawValue: 1 << 3)

    /// The bits, as they travel.
    public let rawValue: UInt64

    /// Makes a set from its bits.
    public init(rawValue: UInt64) { self.rawValue = rawValue }

    /// What an inbox of this version honours.
    package static let ofInbox: Features = [.backup, .keepNewer, .archive, .checksum]

    /// Those that a receiver has to announce. One that knows no stamps reads every byte anyway.
    package var binding: Features { subtracting(.checksum) }

    /// A stable word for each, which is also the name of its option.
    package var words: [String] { Self.words.filter { contains($0.feature) }.map(\.word) }

    private static let words: [(feature: Features, word: String)] = [
      (.backup, "backup"), (.keepNewer, "keep-newer"), (.archive, "archive"), (.checksum, "checksum"),
    ]
  }

  /// Throws `unsupported` if a receiver that has `announced` these would ignore part of the offer.
  package func checkHonoured(by receiver: String, announcing announced: Features) throws {
    let ignored = features.binding.subtracting(announced).words.map { "--" + $0 }
    guard !ignored.isEmpty, entryCount > 0 else { return }
    throw NearbyError(
      .unsupported,
      "\(receiver) would ignore \(ignored.joined(separator: " and ")), so nothing was sent; "
        + "that needs a nearrecv later than 1.0 that saves in a folder")
  }
}
