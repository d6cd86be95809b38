import NearbySystem

/// What the inbox already holds for an incoming file or link.
struct ExistingCopies: Sendable {
  /// The length of an adopted partial file.
  var partialSize: UInt64?
  /// Whether anything has the entry's own name.
  var isTaken: Bool = false
  /// The thing of the same kind that the conflict policy is about.
  var occupant: (name: FileName, status: FileStatus)?
  /// Those of the same kind and size, under its name or a numbered one.
  var candidates: [(name: FileName, status: FileStatus)] = []
  /// The latest version, from which unchanged chunks can be copied.
  var basis: FileName?
  /// Where that lies, for a file that has moved.
  var basisFolder: RelativePath?
  /// The occupant's `stamp`, if it is what this sender sent before, and so need not be kept.
  var ownStamp: UInt64?
  /// The occupant is newer, and the sender wants such files left.
  var isLeftAlone: Bool = false
  /// A mirror has to remove a folder of that name first.
  var isBehindFolder: Bool = false
  /// The candidates have been compared with the whole file, and differ.
  var areCandidatesRuledOut: Bool = false
}

/// A file in the inbox, open for comparing.
final class OpenCopy {
  let name: FileName
  let file: File
  let status: FileStatus
  var runs: DataRuns

  /// Nil when it is no regular file any more.
  init?(_ name: FileName, _ file: File) throws {
    (self.name, self.file, status) = (name, file, try file.status())
    runs = DataRuns(of: file, size: status.size)
    guard status.kind == .file else { return nil }
  }

  var size: UInt64 { status.size }
}

/// The existing copies, opened. Those that cannot be read are left out.
struct OpenCopies {
  var partial: OpenCopy?
  var candidates: [OpenCopy] = []
  var hasUnreadableCandidate: Bool = false
  var basis: OpenCopy?
}
