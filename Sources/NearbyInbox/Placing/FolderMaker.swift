import NearbyFiles
import NearbySystem

/// Makes a transfer's folders, or merges them with those that are there. It blocks.
final class FolderMaker {
  private let stager: Stager
  private let surveyor: Surveyor
  private let writer: InboxWriter
  private var stagedFolderCount: Int = 0

  init(_ stager: Stager) { (self.stager, surveyor, writer) = (stager, stager.surveyor, stager.writer) }

  /// Makes the folder into which the whole transfer goes, and flushes it. It keeps default attributes.
  func base(_ path: RelativePath) throws -> TargetFolder {
    let root = try writer.root.status()
    var target = TargetFolder(
      .init(
        area: writer.rootArea, trash: writer.rootTrash,
        absence: writer.protected.contains(root) ? .protected : nil,
        refusesStartupFiles: writer.refusesStartupFiles(in: root, isSent: false),
        protectedTrails: writer.protected.trails(from: root)))
    for name in path.components where target.facts.absence == nil {
      let outer = try surveyor.cursor.open(target)
      let found = try? outer.status(of: name.raw)
      // The user means the folder that the name finds, however it is spelt there.
      let listed = found == nil ? nil : try target.withSpellings(in: outer) { $0.spelling(of: name) }
      let arrival = Arrival(folderAt: target.destination(for: (listed ?? nil) ?? name))
      if let found, found.kind != .folder, arrival.destination.obstacle(isFolder: true) == nil {
        let (kind, advice) = found.kind == .link ? ("link", ", which is never followed") : ("file", "")
        throw NearbyError(.unwritableDestination, in: writer.inbox.folder) {
          [path = target.savedPath(of: name)] in
          "'\(path)' in \($0) is a \(kind)\(advice); choose another folder"
        }
      }
      let state: PendingEntry.State
      do { (target, state) = try folder(for: arrival, isSent: false) } catch let refusal as EntryRefusal {
        (target, state) = absent(arrival, refusal.outcome, isSent: false)
      }
      if case .made = state, writer.inbox.options.flushes { try outer.flushNames() }
    }
    return target
  }

  /// Whether the sender should wait for a word on each file: it may have a partial, or something under its name,
  /// or be one that cannot be stored.
  func needsAsking(in base: TargetFolder) throws -> Bool {
    let (offer, rules) = (writer.reception.offer, writer.rules)
    guard rules.isCarriedOut, !rules.hasTraits, !writer.reception.isUnordered, base.facts.absence == nil,
      base.area.isNative, !base.area.hasAdoptable, !writer.rootArea.hasAdoptable,
      offer.byteCount ?? offer.dataByteCount <= base.area.safeFileSize
    else { return true }
    let folder = try surveyor.cursor.open(base)
    guard (try? folder.checkWritable()) != nil else { return true }
    if offer.otherNameCount > 0 { return !base.facts.protectedTrails.isEmpty || (try? folder.names()) != [] }
    return offer.names.contains { name in
      guard base.protectedTrails(through: name).isEmpty,
        EntryDestination(parent: base, name: name).obstacle() == nil
      else { return true }
      do { return try folder.status(of: name.raw) != nil } catch { return true }
    }
  }

  /// - Parameter batch: The batch that a folder in a new one may be staged for. It must be nil for all of a transfer
  ///   or for none, as a folder in a staged one has nowhere else to be made.
  func enter(_ arrival: Arrival, stagingFor batch: Int?) throws -> (TargetFolder, PendingEntry.State) {
    do {
      return try batch.flatMap { try stageFolder(arrival, for: $0) } ?? folder(for: arrival, isSent: true)
    } catch {
      return absent(arrival, try writer.outcome(of: error), isSent: true)
    }
  }

  /// Nil unless the folder around it is new, and on a local disk.
  private func stageFolder(_ arrival: Arrival, for batch: Int) throws -> (TargetFolder, PendingEntry.State)? {
    let (destination, outer) = (arrival.destination, arrival.destination.parent)
    guard outer.facts.isNew, !outer.facts.isOnOtherDevice, outer.area.isNative, writer.missingDisks.isEmpty,
      destination.obstacle(isFolder: true) == nil
    else { return nil }
    stagedFolderCount += 1
    let staged = StagedFolder(
      number: stagedFolderCount, permissions: arrival.attributes.permissions | 0o700, batch: batch)
    let path = outer.savedPath(of: destination.name)
    try mark(path, in: outer)
    try writer.stagingFolder(for: outer).createFolder(staged.key, permissions: staged.permissions)
    setLast(arrival.attributes, of: path, in: outer.area, isNew: true)
    var facts = newFacts(of: destination.name, for: arrival)
    facts.stagedFolder = staged
    return (
      TargetFolder(at: destination, savedAs: destination.name, isSent: true, facts), .stagedFolder(staged)
    )
  }

  /// Carries out the folder's fate, and looks again when its name has been taken meanwhile.
  private func folder(for arrival: Arrival, isSent: Bool) throws -> (TargetFolder, PendingEntry.State) {
    let (destination, outer) = (arrival.destination, arrival.destination.parent)
    if let obstacle = destination.obstacle(isFolder: true) { throw EntryRefusal(outcome: obstacle) }
    if let outcome = writer.outcome(ifDiskIsMissingAt: destination) { throw EntryRefusal(outcome: outcome) }
    let free = Placement(name: destination.name, counter: 1, fate: .create)
    for attempt in 0..<InboxLimits.looks {
      let placement =
        outer.facts.isNew && attempt == 0 ? free : try surveyor.place(arrival, at: .announcement)
      let (name, path) = (placement.name, outer.savedPath(of: placement.name))
      let verdict = writer.outcome(of: placement)
      let keepsAttributes = arrival.attributes != .ofPlainFolder && writer.rules.isCarriedOut
      let isMarked =
        try keepsAttributes && stager.adopt(StagingArea.key(for: path, isFolder: true), for: outer) != nil
      var (facts, state) = (newFacts(of: name, for: arrival), PendingEntry.State.made(name))
      if case .confirm = placement.fate, let found = placement.status {
        try merge(with: found, at: path, facts: &facts, isSent: isSent)
        let follows = isMarked || (writer.rules.updatesAttributes && facts.protectedTrails.isEmpty)
        if keepsAttributes, follows { try follow(arrival.attributes, at: path, found: found, in: facts.area) }
        if !isMarked {
          state = verdict.flatMap { follows ? .decided($0) : nil } ?? .found(name, found, isProven: false)
        }
      } else {
        if let verdict { throw EntryRefusal(outcome: verdict) }
        if placement.fate == .respell {
          try respell(as: name, in: outer)
          continue
        }
        guard try make(placement, at: path, for: arrival, isMarked: keepsAttributes) else { continue }
        if keepsAttributes { setLast(arrival.attributes, of: path, in: outer.area, isNew: true) }
      }
      return (TargetFolder(at: destination, savedAs: name, isSent: isSent, facts), state)
    }
    throw EntryRefusal(outcome: .nameTaken)
  }

  /// Returns false when the name has been taken meanwhile.
  private func make(_ placement: Placement, at path: RelativePath, for arrival: Arrival, isMarked: Bool)
    throws -> Bool
  {
    let outer = arrival.destination.parent
    let parent = try surveyor.cursor.open(outer)
    try stager.checkStorable(arrival)
    if isMarked { try mark(path, in: outer) }
    return try writer.changing(parent, of: outer) {
      if case .replace(let disposal) = placement.fate, let status = placement.status {
        try outer.facts.trash.take(
          TrashedThing(
            name: placement.name, folder: outer.savedPath(), status, since: placement.since,
            isOwn: placement.isOwn),
          from: parent, disposal, reason: .replaced)
      }
      // The owner's own bits stay on until the end, or nothing could be put in it.
      let permissions = arrival.attributes.permissions | 0o700
      return try ignoring(.exists) { try parent.createFolder(placement.name.raw, permissions: permissions) }
        != nil
    }
  }

  /// Goes by way of a third name, since such a file system may take the rename for one that changes nothing.
  private func respell(as name: FileName, in outer: TargetFolder) throws {
    let parent = try surveyor.cursor.open(outer)
    guard let old = try outer.withSpellings(in: parent, { $0.spelling(of: name) }) ?? nil, old != name else {
      throw EntryRefusal(outcome: .nameTaken)
    }
    let between = BytePath("renamed-" + [UInt8].random(count: 8).hex)
    try writer.changing(parent, of: outer) {
      try parent.move(old.raw, to: between, in: parent)
      try parent.move(between, to: name.raw, in: parent)
    }
    try outer.withSpellings(in: parent) { $0.note(old, respeltAs: name) }
  }

  /// Takes in the facts of a folder that is there.
  private func merge(
    with found: FileStatus, at path: RelativePath, facts: inout TargetFolder.Facts, isSent: Bool
  )
    throws
  {
    facts.isNew = false
    facts.refusesStartupFiles = writer.refusesStartupFiles(in: found, isSent: isSent)
    facts.protectedTrails += writer.protected.trails(from: found)
    (facts.area, facts.trash) = try writer.places(
      for: try surveyor.cursor.open(path), at: path, inside: facts)
    facts.isOnOtherDevice = found.identity.device != facts.area.inheritance.device
  }

  /// Gives the sender's attributes to a folder that is there: its owner's bits now, and the rest last.
  private func follow(
    _ attributes: Attributes, at path: RelativePath, found: FileStatus, in area: StagingArea
  ) throws {
    let gained = attributes.permissions & 0o700 & ~found.mode
    if gained != 0 { try? surveyor.cursor.open(path).setPermissions(found.mode | gained) }
    setLast(attributes, of: path, in: area, isNew: !writer.rules.updatesAttributes)
  }

  /// A mark in the staging folder lets a resumed transfer know its own folders, and set their attributes.
  private func mark(_ path: RelativePath, in outer: TargetFolder) throws {
    let key = StagingArea.key(for: path, isFolder: true)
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

  private func newFacts(of name: FileName, for arrival: Arrival) -> TargetFolder.Facts {
    let outer = arrival.destination.parent
    return TargetFolder.Facts(
      area: outer.area, trash: outer.facts.trash, isNew: true,
      isReadOnlyAtSender: arrival.attributes.permissions & 0o200 == 0,
      isOnOtherDevice: outer.facts.isOnOtherDevice,
      protectedTrails: outer.protectedTrails(through: name))
  }

  private func absent(_ arrival: Arrival, _ outcome: Outcome, isSent: Bool) -> (
    TargetFolder, PendingEntry.State
  ) {
    let (destination, outer) = (arrival.destination, arrival.destination.parent.facts)
    let inherited = outcome.status == .different ? Outcome(.missing) : outcome
    let facts = TargetFolder.Facts(area: outer.area, trash: outer.trash, absence: inherited)
    return (
      TargetFolder(at: destination, savedAs: destination.name, isSent: isSent, facts), .decided(outcome)
    )
  }
}
