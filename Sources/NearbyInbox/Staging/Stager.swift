import NearbyFiles
import NearbySystem

/// Finds out what the inbox holds for files and links, and makes their places in the staging folder. It blocks.
///
/// What it throws, `InboxWriter.outcome(of:)` sorts into one entry's failure and the transfer's.
final class Stager {
  let surveyor: Surveyor
  let writer: InboxWriter

  init(_ surveyor: Surveyor) { (self.surveyor, writer) = (surveyor, surveyor.writer) }

  // MARK: Looking

  /// Looks at what stands under an entry's names, and adopts a file's partial.
  ///
  /// - Throws: `EntryRefusal` when it may not go there, or is surely not there and cannot be stored.
  func survey(_ arrival: Arrival, asFurtherNameOf identity: FileStatus.Identity? = nil) throws -> Survey {
    let (destination, target) = (arrival.destination, arrival.destination.parent)
    if let obstacle = destination.obstacle() { throw EntryRefusal(outcome: obstacle) }
    var (candidates, basis): ([(name: FileName, status: FileStatus)], FileName?) = ([], nil)
    let contents = Surveyor.Contents(identity: identity) { name, status, isCandidate in
      if min(status.size, arrival.size ?? 0) >= InboxLimits.reusableBytes { basis = name }
      if isCandidate, arrival.size != nil { candidates.append((name, status)) }
      if candidates.count > InboxLimits.comparedCopies { candidates.remove(at: 1) }
      return false
    }
    let placement =
      target.facts.isNew
      ? Placement(name: destination.name, counter: 1, fate: .create)
      : try surveyor.place(arrival, at: .announcement, contents: contents)
    var survey = Survey(placement: placement, outcome: writer.outcome(of: placement), candidates: candidates)
    if case .remove = placement.fate { target.notes.withLock { $0.foldersInTheWay.append(destination.name) } }
    if survey.outcome == nil { survey.basis = basis.map { ($0, nil) } }
    guard writer.rules.isCarriedOut, arrival.kind == .file else { return survey }
    if target.area.hasAdoptable || writer.rootArea.hasAdoptable {
      survey.partialSize = try adopt(destination.stagingKey(), for: target)?.size
    }
    if candidates.isEmpty, survey.outcome == nil { try checkStorable(arrival, held: survey.partialSize ?? 0) }
    return survey
  }

  /// Throws an `EntryRefusal` for what can be known to fail before any of it is sent. `held` bytes of it are staged.
  func checkStorable(_ arrival: Arrival, held: UInt64 = 0) throws {
    let (name, target) = (arrival.destination.name, arrival.destination.parent)
    let (area, size) = (target.area, arrival.kind == .file ? arrival.size ?? 0 : 0)
    func refuse(_ reason: String) -> EntryRefusal { EntryRefusal(outcome: .unstorable(reason)) }
    if !target.facts.isNew, !target.notes.withLock(\.isKnownWritable) {
      let folder = try surveyor.cursor.open(target)
      do { try writer.changing(folder, of: target, folder.checkWritable) } catch {
        throw refuse("its folder cannot be written to: \(error)")
      }
      target.notes.withLock { $0.isKnownWritable = true }
    }
    guard size <= area.sizeLimit else { throw refuse("it is past the receiver's limit on a file's size") }
    let isWorthTrial = size >= InboxLimits.triedFileBytes
    let isNameInDoubt = !area.isNative && (isWorthTrial || arrival.kind == .folder || !name.isPortable)
    if isNameInDoubt || size > area.safeFileSize, let objection = try area.objection(to: name, size: size) {
      throw refuse(objection)
    }
    // The offer as a whole was held against the inbox's own disk.
    if isWorthTrial, writer.isDense, area.inheritance.device != writer.rootArea.inheritance.device,
      !writer.makeRoom(for: arrival, held: held)
    {
      throw refuse("there is no space for it on its folder's disk\(target.facts.trash.adviceOnRoom)")
    }
  }

  func openCopies(of arrival: Arrival, _ survey: Survey) -> OpenCopies {
    let (destination, target) = (arrival.destination, arrival.destination.parent)
    var copies = OpenCopies(basis: openBasis(of: arrival, survey))
    if survey.partialSize != nil {
      copies.partial = try? OpenCopy(
        destination.name, writer.stagingFolder(for: target).openFile(destination.stagingKey()))
    }
    copies.candidates = survey.candidates.compactMap { name, _ in
      try? OpenCopy(name, surveyor.cursor.open(target).openFile(name.raw), isForStamp: writer.stamps != nil)
    }
    copies.hasUnreadableCandidate = copies.candidates.count < survey.candidates.count
    return copies
  }

  func openBasis(of arrival: Arrival, _ survey: Survey) -> OpenCopy? {
    guard let (name, path) = survey.basis else { return nil }
    let folder =
      try? path.map { try surveyor.cursor.open($0) } ?? surveyor.cursor.open(arrival.destination.parent)
    return folder.flatMap { try? OpenCopy(name, $0.openFile(name.raw)) }
  }

  // MARK: Staging

  /// Takes over what an earlier run left under `key`. Version 1.0 left it all in the inbox's own area.
  func adopt(_ key: BytePath, for target: TargetFolder) throws -> FileStatus? {
    try target.area.adopt(key) ?? target.area.adopt(key, from: writer.rootArea)
  }

  /// Deletes the adopted partial of a file that turned out not to need it.
  func discardPartial(of arrival: Arrival, _ survey: Survey) {
    if survey.partialSize != nil { arrival.destination.parent.area.discard(arrival.destination.stagingKey()) }
  }

  /// Opens a file's partial for writing, keeping the first `kept` bytes of an adopted one.
  func stage(_ arrival: Arrival, partialSize: UInt64?, kept: UInt64, for batch: Int) throws -> PartialFile {
    let (target, size) = (arrival.destination.parent, arrival.size ?? .max)
    if let obstacle = arrival.destination.obstacle() { throw EntryRefusal(outcome: obstacle) }
    if writer.room.withLock(\.isShort) || size >= InboxLimits.triedFileBytes {
      writer.makeRoom(for: arrival, held: partialSize ?? 0)
    }
    guard let partialSize else {
      // A large file stays out of a staged folder, from which nothing is resumed.
      let folder = size <= InboxLimits.stagedFolderFileBytes ? target.stagedFolder(for: batch) : nil
      return try PartialFile(creating: arrival, in: folder, for: writer)
    }
    let key = arrival.destination.stagingKey()
    let file = try writer.stagingFolder(for: target).openFileForUpdate(key)
    if kept < partialSize { try file.resize(to: kept) }
    return PartialFile(
      file, key: key, of: target.area, adopting: min(kept, partialSize), attributes: arrival.attributes,
      for: arrival.destination, writer: writer)
  }

  /// Stages a small file that has come whole. Any thread may.
  ///
  /// - Throws: A `NearbyError` when the disk has failed.
  static func stage(
    _ contents: KeptBytes, of arrival: Arrival, in folder: StagedFolder?, for writer: InboxWriter
  ) throws
    -> PendingEntry.State
  {
    if let obstacle = arrival.destination.obstacle() { return .decided(obstacle) }
    var partial: PartialFile?
    do {
      if writer.room.withLock(\.isShort) { writer.makeRoom(for: arrival, held: 0) }
      let file = try PartialFile(creating: arrival, in: folder, for: writer)
      partial = file
      try contents.withBytes(file.append)
      return .staged(try file.finish())
    } catch {
      partial?.discard()
      return .decided(try writer.outcome(of: error))
    }
  }

  /// Stages a link, unless the same one is there. Its target is only ever text to the inbox.
  func stage(link arrival: Arrival, to target: BytePath) throws -> PendingEntry {
    let (survey, parent) = (try survey(arrival), arrival.destination.parent)
    for (name, status) in survey.candidates
    where try surveyor.cursor.open(parent).linkTarget(of: name.raw) == target {
      return PendingEntry(arrival, .found(name, status, isProven: false))
    }
    if let outcome = survey.outcome { throw EntryRefusal(outcome: outcome) }
    try checkStorable(arrival)
    let key = arrival.destination.stagingKey()
    if try adopt(key, for: parent) != nil { parent.area.discard(key) }
    let staging = try writer.stagingFolder(for: parent)
    guard
      try ignoring(
        .notPermitted, .notImplemented, .unsupported, from: { try staging.createLink(key, to: target) })
        != nil
    else { throw EntryRefusal(outcome: .unstorable("its file system has no symbolic links")) }
    if let modified = arrival.attributes.modified { try? staging.setModified(of: key, to: modified) }
    guard let status = try staging.status(of: key) else { throw SystemError("symlinkat", .notFound) }
    var pending = PendingEntry(arrival, .staged(StagedItem(key: key, area: parent.area, status: status)))
    pending.survey = survey
    return pending
  }
}
