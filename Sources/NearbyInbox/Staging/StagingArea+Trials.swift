import NearbyFiles
import NearbySystem

/// Finds out what a file system takes by trying it on an empty file, as no call tells.
extension StagingArea {
  /// Named as a staged folder is, so that what a crash leaves of it is swept away too.
  static let trialFolder: BytePath = "\(StagedFolder.prefix)0"

  /// Why the file system would not take something of this name and size, if it would not.
  func objection(to name: FileName, size: UInt64 = 0) throws -> String? {
    do {
      let fits = try trying(name.raw) { file, _ in file.canGrow(to: size) }
      return fits ? nil : "its file system does not allow a file that large"
    } catch is SystemError {
      // File systems refuse a name with all sorts of errors, so it is the name's fault if another does.
      try trying("name") { _, _ in }
      return "its file system does not allow that name"
    }
  }

  /// What a folder's listing would show for a file made under `name`. Nil when none can be.
  func storedSpelling(of name: FileName) throws -> BytePath? {
    try? trying(name.raw) { file, folder in
      try file.close()
      return try folder.names().first
    }
  }

  /// Whether a file gets the time of its renaming, as on some FUSE file systems.
  var retimesOnRename: Bool {
    if isNative { return false }
    if let known = retimes.withLock({ $0 }) { return known }
    let found = try? trying("name") { file, folder in
      try file.close()
      try folder.setModified(of: "name", to: Timestamp(seconds: 1_000_000_000))
      let before = try folder.status(of: "name")?.modified
      try folder.move("name", over: "other", in: folder)
      defer { try? folder.removeFile("other") }
      return try folder.status(of: "other")?.modified != before
    }
    retimes.withLock { $0 = found }
    return found == true
  }

  private func trying<Result>(_ name: BytePath, _ body: (File, Folder) throws -> Result) throws -> Result {
    try trials.withLock { trials in
      if trials == nil {
        _ = try ignoring(.exists) { try folder().createFolder(Self.trialFolder, permissions: 0o700) }
      }
      let place = try trials ?? folder().openFolder(Self.trialFolder)
      trials = place
      // FUSE hides a file that is removed while open, so the file is closed before this runs.
      defer { try? place.removeFile(name) }
      return try { try body(try place.createFile(name, permissions: 0o600), place) }()
    }
  }
}
