import NearbySystem

/// What the inbox already holds for an incoming file or link.
package struct ExistingCopies: Sendable {
  /// The length of an adopted partial file.
  package var partialSize: UInt64?
  /// Whether anything has the entry's own name.
  var isTaken: Bool = false
  /// The thing of the same kind under its own name, which the conflict policy is about.
  var occupant: FileStatus?
  /// Those of the same kind and size, under its name or a numbered one.
  var candidates: [(name: FileName, status: FileStatus)] = []
  /// The latest version, from which unchanged chunks can be copied.
  var basis: FileName?
  /// The candidates have been compared with the whole file, and differ.
  var areCandidatesRuledOut: Bool = false

  /// What is known where nothing was in the way.
  package init() {}
}

/// A file in the inbox, open for comparing.
struct OpenCopy {
  let name: FileName
  let file: File
  let status: FileStatus

  var size: UInt64 { status.size }
}

/// The existing copies, opened. Those that cannot be read are left out.
struct OpenCopies {
  var partial: OpenCopy?
  var candidates: [OpenCopy] = []
  var hasUnreadableCandidate: Bool = false
  var basis: OpenCopy?
}
