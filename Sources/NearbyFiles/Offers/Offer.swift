import NearbySystem

/// What a sender proposes: all that the receiver sees before it consents, and all that it will then take.
///
/// Every part is the sender's own text or claim. The receiver holds the sender to the names and totals.
public struct Offer: Hashable, Sendable {
  /// What the sender wants done with the files. All but ``save`` need the receiver's permission.
  public struct Intent: Hashable, Sendable, CustomStringConvertible {
    package let wireValue: UInt64

    /// Save them, by the receiver's conflict policy.
    public static let save: Intent = Intent(wireValue: 0)
    /// Save them, replacing files that differ where they would get a counter.
    public static let update: Intent = Intent(wireValue: 1)
    /// Write nothing, and say which are missing or different.
    public static let check: Intent = Intent(wireValue: 2)
    /// Make each folder the same as the sender's: update it, and move what else it holds to the trash.
    public static let mirror: Intent = Intent(wireValue: 3)
    /// Write nothing, and say what a ``mirror`` would add, change and remove. That lists the receiver's names.
    public static let preview: Intent = Intent(wireValue: 4)

    /// A stable word: the name of the member.
    public var description: String { Self.words[self] ?? "unknown" }

    /// Whether the receiver only compares, and writes nothing.
    package var onlyCompares: Bool { self == .check || self == .preview }
    /// Whether files that differ are replaced.
    package var replaces: Bool { self == .update || self == .mirror }
    /// Whether it is a mirror or its preview, which go by exact names and look at what only the receiver has.
    package var isMirroring: Bool { self == .mirror || self == .preview }

    var isKnown: Bool { Self.words[self] != nil }

    private static let words: [Intent: String] = [
      .save: "save", .update: "update", .check: "check", .mirror: "mirror", .preview: "preview",
    ]
  }

  /// Random text that names the transfer, and stays the same when it is run again after a lost link.
  public package(set) var id: String = [UInt8].random(count: 8).hex
  /// The first 1,000 top-level names.
  public package(set) var names: [FileName] = []
  /// How many top-level names there are beyond ``names``.
  public package(set) var otherNameCount: Int = 0
  /// Files and links, at any depth.
  public package(set) var fileCount: Int = 0
  /// Folders, at any depth.
  public package(set) var folderCount: Int = 0
  /// The size of all files together, or nil when one is a stream of unknown length.
  public package(set) var byteCount: UInt64?
  /// A message to show. An offer may hold a message and no files. In an invitation it is empty.
  public package(set) var text: String?
  /// The folder below the receiver's own in which the sender wants it all.
  public package(set) var folder: RelativePath?
  /// What the sender wants done.
  public package(set) var intent: Intent = .save
  /// What the sender asks for besides.
  public package(set) var features: Features = []
  /// How long the sender goes on trying after a lost link.
  public package(set) var retryTime: Duration = .zero
  /// Names the watch that it is a pass of.
  package var watchID: [UInt8]?
  /// The bytes that are not in holes: the least room that the files need.
  package var dataByteCount: UInt64 = 0
  /// False when a stream is among the files, which cannot be read a second time.
  package var isResumable: Bool = true

  /// An offer of nothing, under a new ID.
  package init() {}

  /// Makes up an offer for a test or a preview. A real one comes from an ``OutgoingTransfer``.
  ///
  /// Without a `fileCount`, each name stands for one file.
  public init(
    names: [FileName], fileCount: Int? = nil, folderCount: Int = 0, byteCount: UInt64?, text: String? = nil,
    folder: RelativePath? = nil, intent: Intent = .save
  ) {
    self.names = Array(names.prefix(FileLimits.offeredNames))
    otherNameCount = names.count - self.names.count
    self.fileCount = fileCount ?? names.count
    self.folderCount = folderCount
    self.byteCount = byteCount
    self.text = text
    self.folder = folder
    self.intent = intent
  }

  /// Whether the sender will go on to send what changes under these names, for which a yes would hold too.
  public var isWatch: Bool { watchID != nil }

  /// What a yes has to allow: the ``intent``, except that ``Features/archive`` needs as much as an update.
  public var permission: Intent { intent == .save && features.contains(.archive) ? .update : intent }

  /// Whether it is a watch's pass of nothing, which asks whether the copy is still the one that was built on.
  package var isProbe: Bool { isWatch && intent.replaces && entryCount == 0 && text == nil }

  package var entryCount: Int { fileCount + folderCount }
}
