import NearbySystem

/// What the inbox already holds for an incoming file or link.
package struct Survey: Sendable {
  /// The length of an adopted partial file.
  package var partialSize: UInt64?
  /// Whether anything has the entry's own name.
  var isTaken: Bool = false
  /// The thing of the same kind under its own name, which the conflict policy is about.
  var rival: FileStatus?
  /// Those of the same kind and size, under its name or a numbered one.
  var twins: [(name: FileName, status: FileStatus)] = []
  /// The latest version, from which unchanged chunks can be copied.
  var basis: FileName?
  /// The twins have been compared with the whole file, and differ.
  var areTwinsRuledOut: Bool = false

  /// What is known where nothing was in the way.
  package init() {}
}

/// A file in the inbox, open for comparing.
struct HeldFile {
  let name: FileName
  let file: File
  let status: FileStatus

  var size: UInt64 { status.size }
}

/// The files of a survey, opened. Those that cannot be read are left out.
struct Holdings {
  var partial: HeldFile?
  var twins: [HeldFile] = []
  var hasUnreadableTwin: Bool = false
  var basis: HeldFile?
}
