/// What became of an entry or an extra, as the receiver says it. With its path, it is a ``FileResult``.
package struct Outcome: Hashable, Sendable {
  package struct Marks: OptionSet, Hashable, Sendable {
    /// It took the place of a different file or link.
    package static let replaced: Marks = Marks(rawValue: 1 << 0)
    /// What it replaced, or was skipped for, is the receiver's own work.
    package static let receiversWork: Marks = Marks(rawValue: 1 << 1)
    /// In a move: the copy lacks some of the attributes or ACL entries that were sent.
    package static let lacksTraits: Marks = Marks(rawValue: 1 << 2)

    package let rawValue: UInt8

    package init(rawValue: UInt8) { self.rawValue = rawValue }
  }

  package var status: FileResult.Status
  package var marks: Marks
  /// The name under which it is held, when that is not its own.
  package var newName: FileName?
  package var reason: String?
  /// That of an identical entry's copy, which may be the sender's very file.
  package var fingerprint: UInt64?

  package init(_ status: FileResult.Status, reason: String? = nil, marks: Marks = []) {
    (self.status, self.reason, self.marks) = (status, reason, marks)
  }
}
