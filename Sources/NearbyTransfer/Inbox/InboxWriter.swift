import Nearby
import NearbySystem

/// One sender's writing to an inbox: the only way in, for every protocol.
///
/// An `EntryStager` makes folders and stages files, and a `Publisher` gives them their names. The two may run
/// on different threads. All of it blocks, so use it from `withOwnThread`.
final class InboxWriter: Sendable {
  let inbox: Inbox
  let intent: Offer.Intent
  let features: Offer.Features
  let owner: String
  let root: Folder
  /// The staging area of the inbox itself.
  let rootArea: StagingArea
  let protected: ProtectedPaths
  let confirmed: ConfirmedFiles
  let trash: Trash
  /// Nil unless files are replaced at the sender's wish, and the inbox keeps stamps.
  let stamps: StampRecord?
  let began: Timestamp = .now
  /// Whether the offer's files have no holes, and so need all of their size.
  let isDense: Bool
  let folderAttributes: Locked<FolderAttributes> = Locked(FolderAttributes())
  let traits: TraitWriter

  private let isResumable: Bool
  private let onNotice: @Sendable (String) -> Void
  private let innerAreas: Locked<[Folder.Inheritance: StagingArea]> = Locked([:])
  private let hasWarned: Locked<Bool> = Locked(false)
  private let isStagingTrusted: Locked<Bool> = Locked(true)

  /// Begins to write `offer` into `folder`, below the inbox. End it with `close`.
  ///
  /// - Parameter owner: Names the sender. Only the same owner can resume its partial files.
  /// - Throws: `unwritableDestination`, or `noSpace` when the offer cannot fit.
  init(
    of offer: Offer, from owner: String, into folder: RelativePath, of inbox: Inbox,
    confirmed: ConfirmedFiles = ConfirmedFiles(), onNotice: @escaping @Sendable (String) -> Void
  ) async throws {
    self.inbox = inbox
    self.owner = owner
    self.onNotice = onNotice
    self.confirmed = confirmed
    traits = TraitWriter(onNotice: onNotice)
    (intent, isResumable) = (offer.intent, offer.isResumable)
    features = offer.features
    guard !intent.isMirroring || inbox.options.conflictPolicy != .skip else {
      throw NearbyError(.declined, "the receiver is set to keep files that differ, so it cannot mirror")
    }
    isDense = offer.dataByteCount == offer.byteCount
    root = try inbox.openRoot(forWriting: !intent.onlyCompares)
    let inheritance: Folder.Inheritance
    do { inheritance = try root.inheritance() } catch { throw inbox.failure(error) }
    let names = offer.isResumable && !intent.onlyCompares ? Set(offer.names) : []
    try await inbox.writers.join(.init(owner: owner, folder: folder, names: names, confirmed: confirmed)) {
      onNotice("waiting for this sender's earlier transfer of the same names to end")
    }
    protected = ProtectedPaths(inbox.options.protectedPaths + [inbox.options.stampFile].compactMap { $0 })
    trash = Trash(in: root)
    if !intent.onlyCompares { Trash.expire(in: root, after: inbox.options.trashLifetime, now: began) }
    stamps = Self.openStamps(of: inbox, for: intent, owner: owner, onNotice: onNotice)
    rootArea = StagingArea(root: root, inheritance: inheritance, owner: owner)
    do {
      if !intent.onlyCompares { try checkSpace(for: offer, in: folder) }
    } catch {
      close(isFinished: false)
      throw failure(error)
    }
  }

  /// An update replaces, unless the inbox is set to keep what it has.
  var policy: Inbox.ConflictPolicy {
    intent.replaces && inbox.options.conflictPolicy != .skip ? .overwrite : inbox.options.conflictPolicy
  }

  /// Whether what is there already takes the sender's modes and times.
  var updatesAttributes: Bool {
    intent.replaces ? policy == .overwrite : features.contains(.archive) && intent == .save && policy != .skip
  }

  /// Whether the sender has asked to leave `held` as it is, since it is newer than its own.
  func leavesAlone(_ held: FileStatus, for modified: Timestamp?) -> Bool {
    features.contains(.keepNewer) && modified.map { held.modified > $0 } == true
  }

  /// The staging area for a folder that exists: one whose files can be renamed into it, and have the group and ACL
  /// that they would get there. Folders alike in that share one, in the first of them that can be written to.
  func area(for folder: Folder, inside outer: StagingArea) throws -> StagingArea {
    guard !intent.onlyCompares else { return outer }
    let inheritance = try folder.inheritance()
    guard inheritance != rootArea.inheritance else { return rootArea }
    return innerAreas.withLock { areas in
      if areas[inheritance] == nil, areas.count < InboxLimits.stagingAreas,
        (try? folder.checkWritable()) != nil, (try? protected.contains(folder.status())) == false
      {
        areas[inheritance] = StagingArea(root: folder, inheritance: inheritance, owner: owner)
      }
      return areas[inheritance] ?? outer
    }
  }

  /// Without a staging folder no file can arrive, so its failure is the transfer's.
  func stagingFolder(for target: TargetFolder) throws -> Folder {
    do { return try target.area.folder() } catch { throw failure(error) }
  }

  /// Ends the writer, once its stager and publisher have stopped.
  ///
  /// A finished one gives its folders their modes and times, which adding files would have disturbed.
  /// An unfinished one keeps its partial files for a resume.
  func close(isFinished: Bool) {
    let keepsFiles = !isFinished && isStagingTrusted.withLock { $0 }
    for area in innerAreas.withLock({ $0.values }) { area.close(keepingFiles: keepsFiles) }
    if isFinished {
      var cursor = FolderCursor(root: root)
      folderAttributes.withLock { $0 }.forEachInnermostFirst { path, attributes in
        if let folder = try? cursor.open(path) { apply(attributes, to: folder) }
      }
    }
    rootArea.close(keepingFiles: keepsFiles)
    stamps?.close()
    inbox.writers.leave(confirmed)
  }

  /// Sets modes or times. A file system that has none is worth one notice, and no failure.
  func settingAttributes(_ set: () throws -> Void) {
    do { try set() } catch {
      guard hasWarned.withLock({ exchange(&$0, with: true) }) == false else { return }
      onNotice("modes or times cannot be kept in '\(inbox.folder)': \(error)")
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

  /// After a failed flush the cache may show bytes that the disk lacks, so no partial may be reused.
  func distrustStaging() { isStagingTrusted.withLock { $0 = false } }

  /// The error with which a fault of the file system ends this transfer.
  func failure(_ error: any Error) -> any Error {
    inbox.failure(error, canResume: isResumable && isStagingTrusted.withLock { $0 })
  }

  /// The outcome of an entry that met `error`.
  ///
  /// - Throws: A `NearbyError` when the fault is the whole disk's, or not the file system's at all.
  func outcome(of error: any Error) throws -> Outcome {
    if let refusal = error as? EntryRefusal { return refusal.outcome }
    guard let fault = error as? SystemError,
      ![.noSpace, .quotaExceeded, .inputOutput, .readOnly].contains(fault.code)
    else { throw failure(error) }
    let isOfName = [.invalidArgument, .illegalBytes, .nameTooLong].contains(fault.code)
    return .unstorable("\(fault)" + (isOfName ? " (its file system may not allow that name)" : ""))
  }

  private static func openStamps(
    of inbox: Inbox, for intent: Offer.Intent, owner: String, onNotice: (String) -> Void
  )
    -> StampRecord?
  {
    guard intent.replaces, inbox.options.conflictPolicy != .skip, let path = inbox.options.stampFile else {
      return nil
    }
    do {
      return try StampRecord(at: path.raw, owner: owner, inbox: inbox.folder.raw.resolved())
    } catch {
      if intent == .mirror {
        onNotice("every file is read, as the stamps in '\(path)' cannot be used: \(error)")
      }
      return nil
    }
  }

  private func apply(_ attributes: AttributeChanges, to folder: Folder) {
    // Setting what a folder has already would have it written out all the same.
    let held = updatesAttributes ? try? folder.status() : nil
    if let modified = attributes.modified, modified != held?.modified {
      settingAttributes { try folder.setModified(modified) }
    }
    if let archived = attributes.traits { traits.apply(archived, to: folder) }
    guard attributes.traits == nil, let permissions = attributes.permissions, permissions != held?.permissions
    else { return }
    // The set-group-ID and sticky bits are the receiver's own.
    settingAttributes { try folder.setPermissions(try folder.status().mode & 0o7000 | permissions) }
  }
}

/// An entry cannot be stored, for a reason that leaves the others unaffected.
struct EntryRefusal: Error {
  let outcome: Outcome
}
