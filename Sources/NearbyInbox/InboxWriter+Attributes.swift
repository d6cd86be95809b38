import NearbyFiles
import NearbySystem

/// Modes and times.
extension InboxWriter {
  /// Sets modes or times. A file system that has none is worth one notice, and no failure.
  func settingAttributes(_ set: () throws -> Void) {
    do { try set() } catch {
      guard hasWarnedOfAttributes.withLock({ exchange(&$0, with: true) }) == false else { return }
      reporter.notice("modes or times cannot be kept in '\(inbox.folder)': \(error)")
    }
  }

  /// Runs `change` on a target folder. If the sender's own mode has made that read-only, as in a Go module
  /// cache, the owner's write bit is set for the moment; otherwise it could never be brought up to date.
  func changing<Result>(_ folder: Folder, of target: TargetFolder, _ change: () throws -> Result) throws
    -> Result
  {
    guard target.facts.isReadOnlyAtSender, !target.facts.isNew else { return try change() }
    return try inbox.writers.unlocking.withLock { _ in try folder.whileWritable(change) }
  }

  /// Gives the transfer's folders what has been kept for last.
  func applyFolderAttributes() {
    var cursor = FolderCursor(root: root)
    folderAttributes.withLock { $0 }.forEachInnermostFirst { path, attributes in
      if let folder = try? cursor.open(path) { apply(attributes, to: folder, at: path) }
    }
  }

  private func apply(_ attributes: AttributeChanges, to folder: Folder, at path: RelativePath) {
    // Setting what a folder has already would have it written out all the same.
    let held = rules.updatesAttributes ? try? folder.status() : nil
    if let modified = attributes.modified, modified != held?.modified {
      settingAttributes { try folder.setModified(modified) }
    }
    if let archived = attributes.traits { traits.apply(archived, to: folder, at: path) }
    guard attributes.traits?.mode == nil, let permissions = attributes.permissions,
      permissions != held?.permissions
    else { return }
    // The set-group-ID and sticky bits are the receiver's own.
    settingAttributes { try folder.setPermissions(try folder.status().mode & 0o7000 | permissions) }
  }
}
