import NearbyFiles
import NearbySystem

/// One run's hold on an inbox: what the threads that stage and publish its files share. All of it blocks.
final class InboxWriter: Sendable {
  let inbox: Inbox
  let reception: Reception
  let rules: Rules
  let root: Folder
  /// The inbox's absolute path.
  let location: BytePath
  /// The staging area of the inbox itself.
  let rootArea: StagingArea
  let rootTrash: Trash
  let protected: ProtectedPaths
  /// The folders below the inbox that were disks of their own, and are not now.
  let missingDisks: Set<RelativePath>
  /// Nil unless the inbox keeps a record.
  let record: RecordFile?
  /// Nil unless the rules make stamps too.
  let stamps: StampRecord?
  let began: Timestamp = .now
  /// Whether the offer's files have no holes, and so need all of their size.
  let isDense: Bool
  let folderAttributes: Locked<FolderAttributes> = Locked(FolderAttributes())
  let hasWarnedOfAttributes: Locked<Bool> = Locked(false)
  let traits: TraitWriter
  /// The entries that wait for a mirror's end, when the folders that have their names are gone.
  let waiting: Locked<[PendingEntry]> = Locked([])
  /// Whether the offer is larger than the free space, and whether removed files have given way to it.
  let room: Locked<(isShort: Bool, notice: String?)> = Locked((false, nil))

  private let home: FileStatus.Identity?
  private let innerAreas: Locked<[Folder.Inheritance: StagingArea]> = Locked([:])
  private let innerTrashes: Locked<[RelativePath: Trash]> = Locked([:])
  private let isStagingTrusted: Locked<Bool> = Locked(true)

  /// End it with `close`.
  ///
  /// - Throws: `declined`, `unwritableDestination`, or `noSpace` when the offer cannot fit.
  init(_ reception: Reception, into inbox: Inbox) async throws {
    let (offer, reporter) = (reception.offer, reception.reporter)
    (self.inbox, self.reception) = (inbox, reception)
    let rules = Rules(intent: offer.intent, features: offer.features, policy: inbox.options.conflictPolicy)
    self.rules = rules
    guard !rules.isMirror || rules.replaces else {
      throw NearbyError(.declined, "the receiver is set to keep files that differ, so it cannot mirror")
    }
    traits = TraitWriter(onNotice: reporter.notice)
    isDense = offer.dataByteCount == offer.byteCount
    (root, location, missingDisks) = try inbox.openRoot(forWriting: rules.isCarriedOut)
    let inheritance: Folder.Inheritance
    do { inheritance = try root.inheritance() } catch { throw inbox.failure(error) }
    let claim = RunningWriters.Claim(
      owner: reception.sender, folder: reception.folder,
      names: offer.isResumable && rules.isCarriedOut ? Set(offer.names) : [], confirmed: reception.confirmed)
    try await inbox.writers.join(claim) {
      reporter.notice("waiting for this sender's earlier transfer of the same names to end")
    }
    protected = inbox.protectedPaths()
    let record = rules.isCarriedOut ? inbox.options.stampFile.map { RecordFile(at: $0.raw) } : nil
    self.record = record
    if rules.isRecorded, let fault = record?.open() {
      reporter.notice("every file is read, and all that is replaced stays in the trash, as \(fault)")
    }
    let location = location
    stamps =
      rules.makesStamps ? record.map { StampRecord(in: $0, owner: reception.sender, inbox: location) } : nil
    rootArea = StagingArea(root: root, inheritance: inheritance, owner: reception.sender)
    rootTrash = Trash(in: root, at: .top, on: inheritance)
    home =
      CurrentProcess.homeFolder.flatMap { try? Folder.current.status(of: $0, followingLink: true) }?.identity
    guard rules.isCarriedOut else { return }
    if let fileRecord { stamps?.noteStampedFiles(in: fileRecord, below: root) }
    inbox.tendTrash(in: root, at: location, record: record, before: rules)
    do { try checkSpace() } catch {
      close(isFinished: false)
      throw failure(error)
    }
  }

  var reporter: Reporter { reception.reporter }

  var confirmed: ConfirmedFiles { reception.confirmed }

  // MARK: Places

  /// The staging area and the trash for a folder that exists at `path`.
  ///
  /// Files can be renamed between them and it, and get the group and ACL that they would get there. Folders alike in
  /// that share the ones in the first of them that can be written to.
  func places(for folder: Folder, at path: RelativePath, inside outer: TargetFolder.Facts) throws -> (
    StagingArea, Trash
  ) {
    guard rules.isCarriedOut else { return (outer.area, outer.trash) }
    let inheritance = try folder.inheritance()
    guard inheritance != rootArea.inheritance else { return (rootArea, rootTrash) }
    lazy var isUsable =
      (try? folder.checkWritable()) != nil && (try? protected.contains(folder.status())) == false
    let area = innerAreas.withLock { areas in
      if areas[inheritance] == nil, areas.count < InboxLimits.stagingAreas, isUsable {
        areas[inheritance] = StagingArea(root: folder, inheritance: inheritance, owner: reception.sender)
      }
      return areas[inheritance] ?? outer.area
    }
    guard !outer.trash.reaches(inheritance), isUsable else { return (area, outer.trash) }
    inbox.disks.remember(diskOf: location.appending(path.raw))
    return (area, trash(in: folder, at: path, on: inheritance))
  }

  /// The trash in the folder at `path`.
  func trash(in folder: Folder, at path: RelativePath, on inheritance: Folder.Inheritance) -> Trash {
    innerTrashes.withLock { trashes in
      let trash = trashes[path] ?? Trash(in: folder, at: path, on: inheritance)
      trashes[path] = trash
      return trash
    }
  }

  /// Without a staging folder no file can arrive, so its failure is the transfer's.
  func stagingFolder(for target: TargetFolder) throws -> Folder {
    do { return try target.area.folder() } catch { throw failure(error) }
  }

  /// `isSent` if the folder is one of the transfer's entries, so that the offer does not show what is in it.
  func refusesStartupFiles(in folder: FileStatus, isSent: Bool) -> Bool {
    let allowed = reception.options.startupFiles
    return folder.identity == home && (allowed == .refused || (allowed == .offered && isSent))
  }

  /// What the record says of a file, and since when it has stood there, in milliseconds.
  func provenance(
    of file: FileStatus, named name: FileName, in folder: RelativePath, stamp: Provenance.Evidence
  )
    -> (Provenance, since: Int64)
  {
    let version = (size: file.size, modified: file.modified.wrappingNanoseconds)
    let notes = fileRecord?.notes(on: name, in: folder) ?? []
    let since = notes.filter { ($0.size, $0.modified) == version && $0.since != 0 }.map(\.since).min()
    return (
      Provenance(size: version.size, modified: version.modified, notes: notes, stamp: stamp),
      since ?? file.changed.milliseconds
    )
  }

  var fileRecord: FileRecord? { record.map { FileRecord(in: $0, inbox: location, sender: reception.sender) } }

  // MARK: Ending

  private var trashes: [Trash] { [rootTrash] + innerTrashes.withLock(\.values) }

  /// Puts on the disk and in the index what has gone to the trash, and brings the versions within their bounds.
  func settleTrash() throws {
    for trash in trashes {
      let filling: TrashFilling?
      do { filling = try trash.settle(flushing: inbox.options.flushes) } catch { throw failure(error) }
      guard var filling, let record else { continue }
      filling.began = began.milliseconds
      TrashKeeper(record, now: .now).add(
        filling, of: reception.sender, inbox: location, for: inbox.options.trashLifetime)
    }
  }

  /// Ends the writer, once nothing is staged or published any more.
  ///
  /// A finished one gives its folders their modes and times, which adding files would have disturbed.
  /// An unfinished one keeps its partial files for a resume.
  func close(isFinished: Bool) {
    try? settleTrash()
    for trash in trashes { trash.close() }
    let keepsFiles = !isFinished && isStagingTrusted.withLock { $0 }
    for area in innerAreas.withLock({ $0.values }) { area.close(keepingFiles: keepsFiles) }
    if isFinished { applyFolderAttributes() }
    rootArea.close(keepingFiles: keepsFiles)
    record?.close()
    inbox.writers.leave(confirmed)
  }

  // MARK: Failures

  /// After a failed flush the cache may show bytes that the disk lacks, so no partial may be reused.
  func distrustStaging() { isStagingTrusted.withLock { $0 = false } }

  /// The error with which a fault of the file system ends this transfer.
  func failure(_ error: any Error) -> any Error {
    inbox.failure(error, canResume: reception.offer.isResumable && isStagingTrusted.withLock { $0 }) {
      trashes.map(\.adviceOnRoom).first { !$0.isEmpty } ?? ""
    }
  }
}
