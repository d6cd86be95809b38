import NearbyFiles
package import NearbySystem

/// A file in the inbox, open for comparing.
package final class OpenCopy {
  package let file: File
  package var runs: DataRuns

  let name: FileName
  let status: FileStatus
  /// Whether any write after its opening moves its ctime, so that reading it can be the basis of a stamp.
  let showsLaterWrites: Bool

  /// Nil when it is no regular file any more.
  init?(_ name: FileName, _ file: File, isForStamp: Bool = false) throws {
    (self.name, self.file, status) = (name, file, try file.status())
    runs = DataRuns(of: file, size: status.size)
    guard status.kind == .file else { return nil }
    showsLaterWrites = isForStamp && file.showsLaterWrites()
  }

  package var size: UInt64 { status.size }
}

/// What the inbox holds that may be an incoming file, or parts of it. What cannot be read is left out.
package struct OpenCopies {
  /// What an earlier run left of it.
  package var partial: OpenCopy?
  /// Files of the same size, under its name or a numbered one.
  package var candidates: [OpenCopy] = []
  package var hasUnreadableCandidate: Bool = false
  /// The latest version, from which unchanged chunks can be copied.
  package var basis: OpenCopy?
}
