import NearbySystem

/// Finds each entry's place in the inbox: makes folders, looks at what is there, and stages files.
///
/// It throws `SystemError`s, which `InboxWriter.outcome(of:)` sorts into one entry's and the transfer's.
package final class EntryStager {
  let writer: InboxWriter
  var cursor: FolderCursor
  private var stagedFolderCount: Int = 0

  package init(_ writer: InboxWriter) {
    self.writer = writer
    cursor = FolderCursor(root: writer.root)
  }

  /// Makes the folder into which the whole transfer goes, and flushes it. It keeps default attributes.
  package func base(_ path: RelativePath) throws -> TargetFolder {
    var target = TargetFolder(
      sentPath: .top, savedPath: .top, state: .present(isNew: false, isOnOtherDevice: false))
    do {
      for name in path.components where target.absence == nil {
        let (inner, outcome) = try folder(at: target.destination(for: name), attributes: nil)
        if outcome.status == .saved, writer.inbox.options.flushes {
          try cursor.open(target.savedPath).flushNames()
        }
        target = inner
      }
    } catch {
      throw writer.inbox.failure(error)
    }
    return TargetFolder(sentPath: .top, savedPath: target.savedPath, state: target.state)
  }

  /// Whether any file of `offer` may have a partial, or something under its name.
  func mayHold(_ offer: Offer, in base: TargetFolder) throws -> Bool {
    if writer.staging.hasAdoptable || base.absence != nil { return true }
    let folder = try cursor.open(base.savedPath)
    if offer.otherNameCount > 0 { return try !folder.names().isEmpty }
    return offer.names.contains { name in
      do { return try folder.status(of: name.raw) != nil } catch { return true }
    }
  }

  /// Makes a folder or merges with one. Where something else has the name, it takes a numbered one.
  ///
  /// - Parameter mayCrate: Whether a folder in a new one may begin as a staged folder. It must be the same for a whole
  ///   transfer, as a folder in a staged folder has nowhere else to be made.
  package func enter(_ destination: EntryDestination, attributes: Attributes?, mayStage: Bool = false) throws
    -> (TargetFolder, PendingEntry)
  {
    let (target, outcome): (TargetFolder, Outcome)
    do {
      if mayStage, let attributes,
        let stagedFolder = try stagedFolder(at: destination, attributes: attributes)
      {
        return stagedFolder
      }
      (target, outcome) =
        try destination.parent.absence.map { absent(destination, $0) }
        ?? folder(at: destination, attributes: attributes)
    } catch {
      (target, outcome) = absent(destination, try writer.outcome(of: error))
    }
    return (target, PendingEntry(destination, .decided(outcome), isFolder: true))
  }

  /// Nil unless the folder around it is new, and on the inbox's own local disk.
  private func stagedFolder(at destination: EntryDestination, attributes: Attributes) throws -> (
    TargetFolder, PendingEntry
  )? {
    let outer = destination.parent
    guard outer.isNew, !outer.isOnOtherDevice, writer.wholeFlush != .unknown else { return nil }
    stagedFolderCount += 1
    let stagedFolder = StagedFolder(number: stagedFolderCount, permissions: attributes.permissions | 0o700)
    try mark(StagingArea.key(for: destination.name, in: outer.savedPath, isFolder: true))
    try stagingFolder().createFolder(stagedFolder.key, permissions: stagedFolder.permissions)
    let path = outer.savedPath.appending(destination.name)
    writer.newFolders.withLock { $0.append(path, attributes) }
    let target = TargetFolder(
      sentPath: destination.sentPath, savedPath: path, state: .present(isNew: true, isOnOtherDevice: false),
      attributes: attributes, stagedFolder: stagedFolder)
    return (target, PendingEntry(destination, .stagedFolder(stagedFolder), isFolder: true))
  }

  /// A mark in the staging folder lets a resumed transfer know its own folders, and set their attributes.
  private func mark(_ key: BytePath) throws {
    _ = try ignoring(.exists) { try stagingFolder().createFile(key, permissions: 0o600) }
  }

  private func absent(_ destination: EntryDestination, _ outcome: Outcome) -> (TargetFolder, Outcome) {
    let inherited = outcome.status == .different ? Outcome(.missing) : outcome
    let path = destination.parent.savedPath.appending(destination.name)
    return (TargetFolder(sentPath: destination.sentPath, savedPath: path, state: .absent(inherited)), outcome)
  }

  private func folder(at destination: EntryDestination, attributes: Attributes?) throws -> (
    TargetFolder, Outcome
  ) {
    for name in destination.names(isFolder: true) {
      if let result = try folder(named: name, at: destination, attributes: attributes) { return result }
    }
    preconditionFailure("the names have no end")
  }

  /// Nil when something other than a folder has the name.
  private func folder(named name: FileName, at destination: EntryDestination, attributes: Attributes?) throws
    -> (
      TargetFolder, Outcome
    )?
  {
    let outer = destination.parent
    let parent = try cursor.open(outer.savedPath)
    var found = outer.isNew ? nil : try parent.status(of: name.raw)
    var markKey: BytePath?
    if writer.intent == .check {
      if found == nil {
        return absent(destination, Outcome(name == destination.name ? .missing : .different))
      }
    } else if attributes != nil {
      markKey = StagingArea.key(for: name, in: outer.savedPath, isFolder: true)
    }
    let isMarked = try markKey.flatMap(writer.staging.adopt) != nil
    if found == nil {
      if let markKey { try mark(markKey) }
      // The owner's own bits stay on until the end, or nothing could be put in it.
      let permissions = (attributes?.permissions ?? 0o777) | 0o700
      let created: Void? = try writer.changing(parent, of: outer) {
        try ignoring(.exists) { try parent.createFolder(name.raw, permissions: permissions) }
      }
      if created == nil {
        guard let occupant = try parent.status(of: name.raw) else { return nil }
        found = occupant
      }
    }
    if let found, try !canMerge(with: found, in: outer) { return nil }

    let path = outer.savedPath.appending(name)
    let isElsewhere = try found.map { try $0.identity.device != writer.root.status().identity.device }
    let state = TargetFolder.State.present(
      isNew: found == nil, isOnOtherDevice: isElsewhere ?? outer.isOnOtherDevice)
    let target = TargetFolder(
      sentPath: destination.sentPath, savedPath: path, state: state, attributes: attributes)
    if let found, !isMarked { return (target, .identical(to: name, found)) }
    if let attributes { writer.newFolders.withLock { $0.append(path, attributes) } }
    return (target, Outcome(.saved, name: name))
  }

  /// The hidden folder may answer to other names, such as FAT's short ones, so it is known by its inode.
  private func canMerge(with found: FileStatus, in target: TargetFolder) throws -> Bool {
    guard found.kind == .folder else { return false }
    guard target.savedPath == .top else { return true }
    return try writer.root.status(of: FileName.partialFolder)?.identity != found.identity
  }

  /// Without a staging folder no file can arrive, so its failure is the transfer's.
  func stagingFolder() throws -> Folder {
    do { return try writer.staging.folder() } catch { throw writer.inbox.failure(error) }
  }
}
