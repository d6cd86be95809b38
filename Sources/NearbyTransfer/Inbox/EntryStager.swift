import NearbySystem

/// Finds each entry's place in the inbox: makes folders, looks at what is there, and stages files.
///
/// What it throws, `InboxWriter.outcome(of:)` sorts into one entry's failure and the transfer's.
final class EntryStager {
  let writer: InboxWriter
  var cursor: FolderCursor
  private var stagedFolderCount: Int = 0

  init(_ writer: InboxWriter) {
    self.writer = writer
    cursor = FolderCursor(root: writer.root)
  }

  /// Makes the folder into which the whole transfer goes, and flushes it. It keeps default attributes.
  func base(_ path: RelativePath) throws -> TargetFolder {
    do {
      let root = try writer.root.status()
      var target = TargetFolder(
        .init(
          area: writer.rootArea, absence: writer.protected.contains(root) ? .protected : nil,
          protectedTrails: writer.protected.trails(from: root)))
      for name in path.components where target.facts.absence == nil {
        let outer = try cursor.open(target)
        // The user means the folder that the name finds, however it is spelt there.
        let isThere = (try? outer.status(of: name.raw)) != nil
        let listed = isThere ? try writer.withSpellings(of: target, in: outer) { $0.spelling(of: name) } : nil
        let destination = target.destination(for: (listed ?? nil) ?? name)
        let outcome: Outcome
        do {
          (target, outcome) = try folder(at: destination, attributes: nil, isSent: false)
        } catch let refusal as EntryRefusal {
          (target, outcome) = absent(destination, refusal.outcome, isSent: false)
        }
        if outcome.status == .saved, writer.inbox.options.flushes { try outer.flushNames() }
      }
      return target
    } catch {
      throw writer.failure(error)
    }
  }

  /// Whether the sender should wait for a word on each file: it may have a partial, or something under its name,
  /// or be one that cannot be stored.
  func needsAsking(_ offer: Offer, in base: TargetFolder) throws -> Bool {
    guard !writer.intent.onlyCompares, base.facts.absence == nil, base.area.isNative, !base.area.hasAdoptable,
      !writer.rootArea.hasAdoptable, offer.byteCount ?? offer.dataByteCount <= base.area.safeFileSize
    else { return true }
    let folder = try cursor.open(base)
    guard (try? folder.checkWritable()) != nil else { return true }
    if offer.otherNameCount > 0 { return !base.facts.protectedTrails.isEmpty || (try? folder.names()) != [] }
    return offer.names.contains { name in
      guard base.protectedTrails(through: name).isEmpty else { return true }
      do { return try folder.status(of: name.raw) != nil } catch { return true }
    }
  }

  /// Makes a folder or merges with one. Where something else has the name, it takes a numbered one.
  ///
  /// - Parameter mayStage: Whether a folder in a new one may begin as a `StagedFolder`. It must be the same for a
  ///   whole transfer, as a folder in a staged one has nowhere else to be made.
  func enter(_ destination: EntryDestination, attributes: Attributes?, mayStage: Bool = false) throws
    -> (TargetFolder, PendingEntry)
  {
    let (target, outcome): (TargetFolder, Outcome)
    do {
      if mayStage, let attributes, let staged = try stageFolder(at: destination, attributes: attributes) {
        return staged
      }
      (target, outcome) = try folder(at: destination, attributes: attributes, isSent: true)
    } catch {
      (target, outcome) = absent(destination, try writer.outcome(of: error), isSent: true)
    }
    return (target, PendingEntry(destination, .decided(outcome), isFolder: true, attributes: attributes))
  }

  /// Takes over what an earlier run left under `key`. Version 1.0 left it all in the inbox's own area.
  func adopt(_ key: BytePath, for target: TargetFolder) throws -> FileStatus? {
    try target.area.adopt(key) ?? target.area.adopt(key, from: writer.rootArea)
  }

  /// Nil unless the folder around it is new, and on a local disk.
  private func stageFolder(at destination: EntryDestination, attributes: Attributes) throws
    -> (TargetFolder, PendingEntry)?
  {
    let outer = destination.parent
    guard outer.facts.isNew, !outer.facts.isOnOtherDevice, outer.area.isNative,
      destination.obstacle(isFolder: true) == nil
    else { return nil }
    stagedFolderCount += 1
    let staged = StagedFolder(number: stagedFolderCount, permissions: attributes.permissions | 0o700)
    let path = outer.savedPath(of: destination.name)
    try mark(StagingArea.key(for: path, isFolder: true), in: outer)
    try writer.stagingFolder(for: outer).createFolder(staged.key, permissions: staged.permissions)
    setLast(attributes, of: path, in: outer.area, isNew: true)
    var facts = newFacts(of: destination.name, in: outer, attributes: attributes)
    facts.stagedFolder = staged
    let target = TargetFolder(at: destination, savedAs: destination.name, isSent: true, facts)
    return (target, PendingEntry(destination, .stagedFolder(staged), isFolder: true))
  }

  /// A mark in the staging folder lets a resumed transfer know its own folders, and set their attributes.
  private func mark(_ key: BytePath, in outer: TargetFolder) throws {
    _ = try ignoring(.exists) { try writer.stagingFolder(for: outer).createFile(key, permissions: 0o600) }
  }

  /// A new folder has its permissions already, unless they would have kept its owner out.
  private func setLast(_ attributes: Attributes, of path: RelativePath, in area: StagingArea, isNew: Bool) {
    let isDue = !isNew || attributes.permissions & 0o700 != 0o700
    let permissions = isDue ? attributes.permissions & ~area.withheldPermissions : nil
    writer.folderAttributes.withLock {
      $0.append(
        path, .init(permissions: permissions, modified: attributes.modified, traits: attributes.traits))
    }
  }

  private func newFacts(of name: FileName, in outer: TargetFolder, attributes: Attributes?)
    -> TargetFolder.Facts
  {
    TargetFolder.Facts(
      area: outer.area, isNew: true, isReadOnlyAtSender: (attributes?.permissions ?? 0o200) & 0o200 == 0,
      isOnOtherDevice: outer.facts.isOnOtherDevice, protectedTrails: outer.protectedTrails(through: name))
  }

  private func absent(_ destination: EntryDestination, _ outcome: Outcome, isSent: Bool)
    -> (TargetFolder, Outcome)
  {
    let inherited = outcome.status == .different ? Outcome(.missing) : outcome
    let facts = TargetFolder.Facts(area: destination.parent.area, absence: inherited)
    return (TargetFolder(at: destination, savedAs: destination.name, isSent: isSent, facts), outcome)
  }

  private func folder(at destination: EntryDestination, attributes: Attributes?, isSent: Bool) throws
    -> (TargetFolder, Outcome)
  {
    if let obstacle = destination.obstacle(isFolder: true) { throw EntryRefusal(outcome: obstacle) }
    let outer = destination.parent
    for name in destination.names(isFolder: true) {
      let path = outer.savedPath(of: name)
      let markKey =
        attributes == nil || writer.intent.onlyCompares ? nil : StagingArea.key(for: path, isFolder: true)
      let isMarked = try markKey.flatMap { try adopt($0, for: outer) } != nil
      var facts = newFacts(of: name, in: outer, attributes: attributes)
      var outcome = Outcome(.saved, name: name)
      switch try make(name, for: destination, attributes: attributes, markKey: markKey) {
      case .other where writer.intent.isMirroring: throw EntryRefusal(outcome: .nameTaken)
      case .other: continue
      case .protected: throw EntryRefusal(outcome: .protected)
      case .none:
        if let attributes { setLast(attributes, of: path, in: outer.area, isNew: true) }
      case .namesake(let found):
        try merge(with: found, at: path, facts: &facts, attributes: attributes, isMarked: isMarked)
        if !isMarked { outcome = .identical(to: name, found) }
      }
      return (TargetFolder(at: destination, savedAs: name, isSent: isSent, facts), outcome)
    }
    preconditionFailure("the names have no end")
  }

  /// Makes a folder unless the name is taken, and returns what had it.
  private func make(
    _ name: FileName, for destination: EntryDestination, attributes: Attributes?, markKey: BytePath?
  ) throws -> Occupant {
    let outer = destination.parent
    let parent = try cursor.open(outer)
    func look() throws -> Occupant {
      try writer.occupant(of: name, for: destination, kind: .folder, in: parent, isClaiming: true)
    }
    var occupant = outer.facts.isNew ? .none : try look()
    if case .other = occupant, writer.intent.isMirroring {
      try removeObstacle(toFolder: destination, in: parent, attributes: attributes)
      occupant = .none
    }
    guard case .none = occupant else { return occupant }
    guard !writer.intent.onlyCompares else {
      throw EntryRefusal(outcome: Outcome(name == destination.name ? .missing : .different))
    }
    try checkStorable(destination, size: 0, isFolder: true)
    if let markKey { try mark(markKey, in: outer) }
    // The owner's own bits stay on until the end, or nothing could be put in it.
    let permissions = (attributes?.permissions ?? 0o777) | 0o700
    let created: Void? = try writer.changing(parent, of: outer) {
      try ignoring(.exists) { try parent.createFolder(name.raw, permissions: permissions) }
    }
    guard created == nil else { return .none }
    let rival = try look()
    if case .none = rival { return .other }
    return rival
  }

  /// Takes in the facts of a folder that is there. One that an earlier run made, or that is being updated, gets the
  /// sender's attributes, unless something protected lies below it.
  private func merge(
    with found: FileStatus, at path: RelativePath, facts: inout TargetFolder.Facts, attributes: Attributes?,
    isMarked: Bool
  ) throws {
    let folder = try cursor.open(path)
    facts.isNew = false
    facts.protectedTrails += writer.protected.trails(from: found)
    let followed = isMarked || (writer.updatesAttributes && facts.protectedTrails.isEmpty) ? attributes : nil
    if let gained = followed.map({ $0.permissions & 0o700 & ~found.mode }), gained != 0 {
      try? folder.setPermissions(found.mode | gained)
    }
    facts.area = try writer.area(for: folder, inside: facts.area)
    facts.isOnOtherDevice = found.identity.device != facts.area.inheritance.device
    if let followed { setLast(followed, of: path, in: facts.area, isNew: !writer.updatesAttributes) }
  }
}
