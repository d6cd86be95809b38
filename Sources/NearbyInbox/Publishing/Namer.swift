import NearbyFiles
import NearbySystem

/// Carries out the fate of a staged file or link, by what stands under its names now. It blocks.
///
/// Each call returns nil if a folder has to be removed first, and throws an `EntryRefusal` if the entry gets no name.
struct Namer {
  private let surveyor: Surveyor
  private let flusher: Flusher
  private let writer: InboxWriter

  init(_ surveyor: Surveyor, flusher: Flusher) {
    (self.surveyor, self.flusher, writer) = (surveyor, flusher, surveyor.writer)
  }

  func name(_ item: StagedItem, as pending: PendingEntry) throws -> Holding? {
    try ignoring(.otherDevice) { try name(item, as: pending, trash: pending.target.facts.trash) }
      ?? nameCopy(of: item, as: pending)
  }

  /// Stages a link to `file` and names it like any other file, unless the name leads to that file already.
  func link(to file: LinkedFile, as pending: PendingEntry) throws -> Holding? {
    guard let first = file.place.withLock({ $0 }) else {
      throw EntryRefusal(outcome: Outcome(.failed, reason: "it is a hard link to a file that did not arrive"))
    }
    let destination = pending.arrival.destination
    let ownName =
      pending.survey.flatMap { $0.placement.status == nil ? nil : $0.placement.name } ?? destination.name
    if let found = try surveyor.cursor.open(destination.parent).status(of: ownName.raw),
      found.identity == first.status.identity, found.nameCount > 1
    {
      return Holding(name: ownName, status: found, isFound: true)
    }
    let (area, key) = (destination.parent.area, destination.stagingKey())
    try surveyor.cursor.open(first.folder).link(first.name.raw, as: key, in: area.folder())
    defer { area.discard(key) }
    guard let status = try area.folder().status(of: key), status.hasSizeAndTime(of: first.status),
      status.identity == first.status.identity || !area.isNative
    else { throw EntryRefusal(outcome: .changedMeanwhile) }
    let item = StagedItem(key: key, area: area, status: status)
    return try name(item, as: pending, trash: destination.parent.facts.trash, identity: status.identity)
  }

  private func name(
    _ item: StagedItem, as pending: PendingEntry, trash: Trash, identity: FileStatus.Identity? = nil
  )
    throws -> Holding?
  {
    let (arrival, target, survey) = (pending.arrival, pending.target, pending.survey)
    let (folder, staging) = (try surveyor.cursor.open(target), try item.area.folder())
    return try writer.changing(folder, of: target) {
      // A name that was free most likely still is, and the rename finds out.
      var placement = Placement(name: arrival.destination.name, counter: 1, fate: .create)
      let wasFree = survey.map { $0.placement.fate == .create && $0.placement.counter == 1 } ?? true
      for look in 0..<InboxLimits.looks {
        if look > 0 || !wasFree {
          let contents = Surveyor.Contents(identity: identity) { name, found, isCandidate in
            try isCandidate && isSame(item, in: staging, as: found, named: name, in: folder, survey: survey)
          }
          placement = try surveyor.place(
            arrival, at: .publication(after: survey?.placement), contents: contents)
        }
        var holding = Holding(name: placement.name, status: item.status)
        switch placement.fate {
        case .confirm:
          return Holding(name: placement.name, status: placement.status, isFound: true, isProven: false)
        case .remove: return nil
        case .create:
          guard try move(item, from: staging, to: placement.name, in: folder, of: target) else { continue }
          arrival.destination.noteCounter(placement.counter)
        case .replace(let disposal):
          guard let marks = try replace(placement, disposal, with: item, in: folder, of: target, trash: trash)
          else { continue }
          holding.marks = marks
        case .keep, .refuse, .respell, .number:
          throw EntryRefusal(outcome: writer.outcome(of: placement) ?? .nameTaken)
        }
        // Some FUSE file systems give a file the time of its renaming.
        if !item.area.isNative { try? folder.setModified(of: holding.name.raw, to: item.status.modified) }
        return holding
      }
      throw EntryRefusal(outcome: .changedMeanwhile)
    }
  }

  /// Returns false when the name is taken.
  private func move(
    _ item: StagedItem, from staging: Folder, to name: FileName, in folder: Folder, of target: TargetFolder
  )
    throws -> Bool
  {
    func move() throws -> Bool {
      try ignoring(.exists) { try staging.move(item.key, to: name.raw, in: folder) } != nil
    }
    guard !target.area.isNative else { return try move() }
    do {
      return try writer.inbox.writers.replacing.withLock { _ in
        guard try move() else { return false }
        writer.confirmed.insert(item.status, as: name, in: target)
        return true
      }
    } catch let error as SystemError {
      throw (try? item.area.objection(to: name)).map { EntryRefusal(outcome: .unstorable($0)) } ?? error
    }
  }

  /// Returns nil when what stands there is no longer what was judged.
  private func replace(
    _ placement: Placement, _ disposal: Fate.Disposal, with item: StagedItem, in folder: Folder,
    of target: TargetFolder,
    trash: Trash
  ) throws -> Outcome.Marks? {
    guard let seen = placement.status else { return nil }
    return try writer.inbox.writers.replacing.withLock { _ in
      guard !writer.inbox.writers.isConfirmed(seen, as: placement.name, in: target) else { return nil }
      let old = TrashedThing(
        name: placement.name, folder: target.savedPath(), seen, since: placement.since, isOwn: placement.isOwn
      )
      guard
        let disposal = try trash.replace(
          old, in: folder, with: item, disposal, sparesEdits: writer.rules.conflict == .update)
      else { return nil }
      if !target.area.isNative { writer.confirmed.insert(item.status, as: placement.name, in: target) }
      return disposal == .receiversWork ? [.replaced, .receiversWork] : .replaced
    }
  }

  /// Compares bytes, for what no chunk list has covered: streams, uploads, and files that came meanwhile.
  private func isSame(
    _ item: StagedItem, in staging: Folder, as found: FileStatus, named name: FileName, in folder: Folder,
    survey: Survey?
  ) throws -> Bool {
    guard found.size == item.status.size else { return false }
    if let survey, survey.areCandidatesRuledOut,
      survey.candidates.contains(where: { $0.name == name && $0.status.fingerprint == found.fingerprint })
    {
      return false
    }
    do {
      guard found.kind != .link else {
        return try staging.linkTarget(of: item.key) == folder.linkTarget(of: name.raw)
      }
      return try staging.openFile(item.key).hasSameContents(
        as: try folder.openFile(name.raw), size: found.size)
    } catch is SystemError {
      return false
    }
  }

  /// Does as `mv` does where no rename reaches a folder, as between project quotas or the disks of a union mount:
  /// stages a copy in the folder itself, and names that. What it replaces goes to a trash there too.
  private func nameCopy(of item: StagedItem, as pending: PendingEntry) throws -> Holding? {
    let folder = try surveyor.cursor.open(pending.target)
    let area = StagingArea(
      root: folder, inheritance: try folder.inheritance(), owner: writer.reception.sender)
    defer { area.close(keepingFiles: false) }
    let copy = try area.stageCopy(of: item, under: pending.arrival.destination.stagingKey(), for: writer)
    try flusher.flushData(of: [copy])
    writer.confirmed.insert([copy])
    let trash = writer.trash(in: folder, at: pending.target.savedPath(), on: area.inheritance)
    let holding = try name(copy, as: pending, trash: trash)
    if holding != nil { item.area.discard(item.key) }
    return holding
  }
}
