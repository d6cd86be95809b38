extension Offer {
  /// What an offer may ask for besides its intent.
  ///
  /// A yes covers them. The receiver announces which it honours, and the sender stops before any contents if
  /// one would be ignored.
  public struct Features: OptionSet, Hashable, Sendable {
    /// Have all that is replaced or removed stay in the trash for its full time, and let nothing there give way.
    public static let backup: Features = Features(rawValue: 1 << 0)
    /// Skip a file that is newer at the receiver.
    public static let keepNewer: Features = Features(rawValue: 1 << 1)
    /// Also keep hard links, extended attributes, ACLs, and modes without the umask. It needs a source
    /// that was listed with ``Source/Options/isArchive``.
    public static let archive: Features = Features(rawValue: 1 << 2)
    /// Compare by reading every byte, whatever the stamps say. Without it, an update may confirm files that
    /// nobody has read, and those are not removed as sources.
    public static let checksum: Features = Features(rawValue: 1 << 3)
    /// In an update, also replace the receiver's own work, which goes to its trash. Send to a receiver that would keep
    /// nothing of what it replaces, too, and remove sources whose copies lack their attributes or ACLs.
    public static let force: Features = Features(rawValue: 1 << 4)
    /// The sender will delete what has arrived, so the receiver treats its copies as the only ones.
    public static let move: Features = Features(rawValue: 1 << 5)
    /// Nobody attends the sender, so it needs a right that lasts: a receiver that would have to ask its user declines.
    public static let unattended: Features = Features(rawValue: 1 << 8)

    /// The bits, as they travel.
    public let rawValue: UInt64

    /// Makes a set from its bits.
    public init(rawValue: UInt64) { self.rawValue = rawValue }

    /// What an inbox of this version honours.
    package static let ofInbox: Features = [
      .backup, .keepNewer, .archive, .checksum, .force, .move, .unattended,
    ]

    /// Those that a receiver has to announce. Nothing is lost by ignoring the others.
    package var binding: Features { subtracting([.checksum, .force, .move]) }

    /// A stable word for each.
    package var words: [String] { Self.words.filter { contains($0.feature) }.map(\.word) }

    private static let words: [(feature: Features, word: String)] = [
      (.backup, "backup"), (.keepNewer, "keep-newer"), (.archive, "archive"), (.checksum, "checksum"),
      (.force, "force"), (.move, "move"), (.unattended, "background"),
    ]
  }

  /// As an error's cause: the features that a receiver would ignore.
  package struct Unhonoured: Error {
    let receiver: String
    let words: [String]

    /// `prefix` comes before each feature's word.
    package func sentence(prefix: String) -> String {
      "\(receiver) would ignore \(words.map { prefix + $0 }.joined(separator: " and ")), so nothing was sent; "
        + "that needs an up-to-date Nearby that saves in a folder"
    }
  }

  /// Throws `unsupported` if a receiver that has `announced` these would ignore part of the offer.
  package func checkHonoured(by receiver: String, announcing announced: Features) throws {
    let lack = Unhonoured(receiver: receiver, words: features.binding.subtracting(announced).words)
    guard !lack.words.isEmpty, entryCount > 0 else { return }
    throw NearbyError(.unsupported, lack.sentence(prefix: "the feature "), cause: lack)
  }
}
