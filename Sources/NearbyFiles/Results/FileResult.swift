/// The receiver's word on one entry of a transfer, or in a mirror on something that only it has.
public struct FileResult: Hashable, Sendable {
  /// What became of an entry.
  public struct Status: Hashable, Sendable, CustomStringConvertible {
    package let wireValue: UInt8

    /// It arrived whole and is under its final name.
    public static let saved: Status = Status(wireValue: 1)
    /// The receiver already had the same contents under that name, or a numbered one.
    public static let identical: Status = Status(wireValue: 2)
    /// The receiver has a different file of that name, and kept it.
    public static let skipped: Status = Status(wireValue: 3)
    /// It did not arrive; ``FileResult/reason`` says why.
    public static let failed: Status = Status(wireValue: 4)
    /// In a check: the receiver has nothing of that name.
    public static let missing: Status = Status(wireValue: 5)
    /// In a check: the receiver has something else under that name.
    public static let different: Status = Status(wireValue: 6)
    /// In a mirror: only the receiver had it, and has moved it to its trash.
    public static let removed: Status = Status(wireValue: 7)
    /// In the preview of a mirror: only the receiver has it.
    public static let extra: Status = Status(wireValue: 8)

    /// Whether the receiver now holds the entry.
    public var isWhole: Bool { self == .saved || self == .identical }

    /// A stable word: the name of the member.
    public var description: String { Self.words[Int(wireValue) - 1] }

    private static let words: [String] = [
      "saved", "identical", "skipped", "failed", "missing", "different", "removed", "extra",
    ]

    /// A status from a later version counts as a failure, the only safe reading.
    package static func decoded(_ value: UInt64, ofExtra: Bool = false) -> Status {
      (ofExtra ? 7...8 : 1...6).contains(value) ? Status(wireValue: UInt8(value)) : .failed
    }
  }

  /// The path as offered.
  public let path: RelativePath
  /// Where the receiver holds it, below its inbox. Nil unless the status is whole and there is an inbox.
  public let savedAs: RelativePath?
  /// Whether the entry is a folder.
  public let isFolder: Bool

  package internal(set) var outcome: Outcome

  /// Makes a result, as a test or a preview needs.
  public init(
    path: RelativePath, status: Status, savedAs: RelativePath? = nil, reason: String? = nil,
    isFolder: Bool = false, isReplaced: Bool = false
  ) {
    self.init(
      Outcome(status, reason: reason, marks: isReplaced ? .replaced : []), path: path, savedAs: savedAs,
      isFolder: isFolder)
  }

  package init(_ outcome: Outcome, path: RelativePath, savedAs: RelativePath?, isFolder: Bool) {
    (self.outcome, self.path, self.savedAs, self.isFolder) = (outcome, path, savedAs, isFolder)
  }

  /// What became of it.
  public var status: Status { outcome.status }

  /// Why it did not arrive. It may be the peer's text.
  public var reason: String? { outcome.reason }

  /// Whether it was saved in place of a different file or link, which is now in the receiver's trash.
  public var isReplaced: Bool { status == .saved && outcome.marks.contains(.replaced) }

  /// Whether what it replaced, or was skipped for, is the receiver's own work: changed there, newer, or the only copy.
  public var metReceiversWork: Bool { outcome.marks.contains(.receiversWork) }

  /// Whether its own name was taken, so that it is held under a numbered one.
  public var isRenamed: Bool { savedAs.map { $0.components.last != path.components.last } ?? false }

  /// Whether all that can be read of two results is the same.
  public static func == (left: FileResult, right: FileResult) -> Bool {
    (left.path, left.savedAs, left.isFolder, left.status, left.reason) == (
      right.path, right.savedAs, right.isFolder, right.status, right.reason
    )
      && (left.isReplaced, left.metReceiversWork) == (right.isReplaced, right.metReceiversWork)
  }

  /// Hashes its path.
  public func hash(into hasher: inout Hasher) { hasher.combine(path) }
}
