import NearbySystem

/// What a sender proposes: all that the receiver sees before it consents, and all that it will then take.
///
/// Every part is the sender's own text or claim. The receiver holds the sender to the names and totals.
public struct Offer: Hashable, Sendable {
  /// What the sender wants done with the files. All but ``save`` need the receiver's permission.
  public struct Intent: Hashable, Sendable, CustomStringConvertible {
    let wireValue: UInt64

    /// Save them, by the receiver's conflict policy.
    public static let save: Intent = Intent(wireValue: 0)
    /// Save them, replacing files that differ where they would get a counter.
    public static let update: Intent = Intent(wireValue: 1)
    /// Write nothing, and say which are missing or different.
    public static let check: Intent = Intent(wireValue: 2)

    /// A stable word: the name of the member.
    public var description: String { Self.words[self] ?? "unknown" }

    private static let words: [Intent: String] = [.save: "save", .update: "update", .check: "check"]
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
  /// How long the sender goes on trying after a lost link.
  public package(set) var retryTime: Duration = .zero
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
    self.names = Array(names.prefix(TransferLimits.offeredNames))
    otherNameCount = names.count - self.names.count
    self.fileCount = fileCount ?? names.count
    self.folderCount = folderCount
    self.byteCount = byteCount
    self.text = text
    self.folder = folder
    self.intent = intent
  }

  var entryCount: Int { fileCount + folderCount }
}
