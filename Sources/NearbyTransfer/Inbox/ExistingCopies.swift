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
