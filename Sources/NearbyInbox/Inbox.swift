public import NearbyFiles
package import NearbySystem

/// A folder into which transfers are saved. Any number of transfers, and of processes on one machine,
/// can share one.
///
/// A final name always means a whole, verified file. No name from a peer leads outside the folder, no
/// link in it is followed, and nothing in it is removed or replaced unless that is asked for. What is goes to the
/// hidden folder `.nearby-trash` of its disk. Unfinished data
/// waits in the hidden folder `.nearby-partial`, which is gone when it is empty.
public final class Inbox: Sendable {
  /// What to do with a file whose name a different file has.
  public struct ConflictPolicy: Hashable, Sendable, CustomStringConvertible {
    /// The name of the member.
    public let description: String

    /// Keep both: the newcomer gets a counter, as in `a (2).txt`.
    public static let rename: ConflictPolicy = ConflictPolicy(description: "rename")
    /// Replace the old file, which goes to the trash, unless a running transfer has just saved it.
    public static let overwrite: ConflictPolicy = ConflictPolicy(description: "overwrite")
    /// Keep the old file, also in an update, and report the newcomer as skipped.
    public static let skip: ConflictPolicy = ConflictPolicy(description: "skip")
  }

  /// How to save.
  public struct Options: Sendable {
    /// What to do when a file's name is taken. Folders merge, and things of different kinds are both kept.
    public var conflictPolicy: ConflictPolicy = .rename
    /// Whether files are flushed to the disk before they are confirmed.
    public var flushes: Bool = true
    /// Whether missing parents of the folder are created too.
    public var createsParents: Bool = false
    /// Files and folders that no transfer may change, add to or compare with, such as the program's own settings.
    ///
    /// They need not exist, or lie in the inbox. The protection holds under other spellings, through links and
    /// through bind mounts, and covers the links that lead to them. An entry that would touch one fails.
    public var protectedPaths: [LocalPath] = []
    /// How long `.nearby-trash` keeps what has been replaced or removed: 14 days.
    public var trashLifetime: Duration = InboxLimits.trashLifetime
    /// An SQLite file for the record, which any number of inboxes can share. It says whose each file is, holds the
    /// stamps that spare reading unchanged files, and knows what lies in the trash.
    ///
    /// Without it, an update tells the receiver's own work only by its being newer, and no version leaves the trash
    /// before its time.
    public var stampFile: LocalPath?
    /// A file that remembers the disks that have been written to. While one is not mounted, nothing is saved in its
    /// place. Without the file, that holds only for as long as the inbox lasts.
    public var diskFile: LocalPath?
    /// Whether the disks that are missing when the inbox is opened are forgotten.
    public var forgetsMissingDisks: Bool = false
    /// Whether even a file that is unchanged, or is saved with nothing to remark, gets an event. Those cost dearly.
    package var namesEveryFile: Bool = true
    /// False for a restore, which reads from the trash.
    package var expiresTrash: Bool = true

    /// Options that keep everything, and flush it.
    public init() {}
  }

  /// The folder, as it was given.
  public let folder: LocalPath
  /// How this inbox saves.
  public let options: Options

  /// The folder's absolute path when it was opened, with its links resolved.
  package let location: BytePath

  let writers: RunningWriters = RunningWriters()
  let disks: KnownDisks

  private let home: BytePath? = try? CurrentProcess.homeFolder?.resolved()
  /// When the TIMEs that the index lacks were last looked at.
  private let lastSweep: Locked<ContinuousClock.Instant?> = Locked(nil)

  /// Opens `folder`, creating it if its parent exists. If its disk is away, it takes nothing until that is back.
  ///
  /// - Throws: `NearbyError` with the code `unwritableDestination`.
  public init(_ folder: LocalPath, options: Options = Options()) async throws {
    (self.folder, self.options, disks) = (folder, options, KnownDisks(storedAt: options.diskFile))
    location = try await withOwnThread(named: "nearby-inbox") { [disks] in
      let location = folder.raw.resolvedInPart
      let missing = disks.missing(around: location)
      if options.forgetsMissingDisks { disks.forget(missing) }
      guard options.forgetsMissingDisks || !missing.contains(where: { $0.holds(location) }) else {
        return location
      }
      do {
        if !options.createsParents,
          try Folder.current.status(of: folder.raw.parent, followingLink: true) == nil
        {
          throw SystemError("mkdirat", .notFound)
        }
        try Folder.making(folder.raw, flushes: options.flushes).checkWritable()
      } catch {
        throw Self.failure(error, in: folder)
      }
      disks.remember(diskOf: location)
      return location
    }
  }

  /// Checks that the folder is still there and can be written to, as every transfer does when it starts.
  ///
  /// - Throws: `NearbyError` with the code `unwritableDestination`, or `diskMissing`.
  public func checkWritable() async throws {
    try await withOwnThread(named: "nearby-inbox") { _ = try openRoot() }
  }

  /// Deletes unfinished data that has waited for 14 days, and says what is left. It also deletes from the trash what
  /// has had its ``Options/trashLifetime``. Transfers do both too; a program that runs for days calls it every hour.
  ///
  /// - Throws: As ``checkWritable()`` does.
  public func sweep() async throws -> Leftovers {
    try await withOwnThread(named: "nearby-inbox") {
      let (root, location, away) = try openRoot()
      let record = existingRecord
      defer { record?.close() }
      if let record {
        TrashKeeper(record, now: .now).setLifetime(options.trashLifetime, inbox: location)
        TrashKeeper(record, now: .now).tend()
        if record.claim(chore: "record \(location)", every: InboxLimits.pruningInterval, now: .now) != nil {
          FileRecord(in: record, inbox: location, sender: "").prune(besides: away)
          StampRecord.prune(in: record, inbox: location, besides: away)
        }
      }
      expireUnindexed(in: root, at: location, record: record)
      lastSweep.withLock { $0 = .now }
      return Leftovers.sweep(root, now: .now).leftovers
    }
  }

  /// Whether the offer shows that it would store `bin`, or a name that begins with a dot, directly in the home folder.
  package func takesStartupFiles(from offer: Offer) -> Bool {
    guard let home, offer.entryCount > 0, !offer.intent.onlyCompares else { return false }
    var place = location
    for name in offer.folder?.components ?? [] {
      if place == home, name.isOfStartupFile { return true }
      place = place.appending(name.raw)
    }
    return place == home && (offer.otherNameCount > 0 || offer.names.contains(where: \.isOfStartupFile))
  }

  /// Expires the trash before a transfer. One that has no use for the record and no trash beside it pays nothing.
  func tendTrash(in root: Folder, at location: BytePath, record: RecordFile?, before rules: Rules) {
    guard options.expiresTrash, rules.isRecorded || TrashFolder(in: root) != nil else { return }
    if let record { TrashKeeper(record, now: .now).tend() }
    // Whoever filled a TIME that the index lacks may have meant it to last longer, so a plain fetch leaves it alone.
    let isDue = lastSweep.withLock { last in
      guard
        last.map({ .now - $0 >= InboxLimits.tendingInterval })
          ?? (record == nil || rules.isMirror || rules.isBackup)
      else { return false }
      if record != nil { last = .now }
      return true
    }
    if isDue { expireUnindexed(in: root, at: location, record: record) }
  }

  private func expireUnindexed(in root: Folder, at location: BytePath, record: RecordFile?) {
    guard let trash = TrashFolder(in: root),
      let indexed = record.map({ TrashKeeper($0, now: .now).times(in: location) }) ?? []
    else { return }
    trash.expireByName(after: options.trashLifetime, now: .now, besides: indexed)
  }

  /// Nil until some transfer has made it.
  var existingRecord: RecordFile? {
    options.stampFile.map { RecordFile(at: $0.raw) }.flatMap { $0.exists ? $0 : nil }
  }

  /// As they stand now. It blocks.
  func protectedPaths() -> ProtectedPaths {
    ProtectedPaths(options.protectedPaths + [options.stampFile, options.diskFile].compactMap { $0 })
  }

  /// Opens the folder afresh, since it may have been moved, removed or mounted over meanwhile.
  func openRoot(forWriting: Bool = true) throws -> (
    root: Folder, location: BytePath, missingDisks: Set<RelativePath>
  ) {
    let location = folder.raw.resolvedInPart
    let missing = disks.missing(around: location)
    if let disk = missing.first(where: { $0.holds(location) }) {
      throw NearbyError(
        .diskMissing, "the disk at '\(disk)' is not mounted, so nothing is saved in '\(folder)'; mount it",
        cause: WordsForPeer(
          description: "the disk of the receiver's folder is not mounted", code: .unwritableDestination))
    }
    do {
      let root = try Folder.current.enterFolder(folder.raw, followingLink: true)
      if forWriting {
        try root.checkWritable()
        disks.remember(diskOf: location)
      }
      let below = missing.map {
        $0.components.dropFirst(location.components.count).map { FileName(checked: $0.bytes) }
      }
      return (root, location, Set(below.map(RelativePath.init)))
    } catch {
      throw failure(error)
    }
  }

  /// The error with which a fault of the file system ends a transfer. `trash` says what that holds.
  func failure(_ error: any Error, canResume: Bool = false, trash: () -> String = { "" }) -> any Error {
    Self.failure(error, in: folder, canResume: canResume, trash: trash)
  }

  private static func failure(
    _ error: any Error, in folder: LocalPath, canResume: Bool = false, trash: () -> String = { "" }
  )
    -> any Error
  {
    guard let fault = error as? SystemError else { return error }
    guard fault.code != .noSpace, fault.code != .quotaExceeded else {
      let advice = (canResume ? "the same transfer resumes" : "send again") + trash()
      return NearbyError(.noSpace, in: folder) {
        "no space left in \($0) (\(fault)); make room, and \(advice)"
      }
    }
    return NearbyError(.unwritableDestination, in: folder) {
      "cannot write to \($0): \(fault); mend that or choose another folder"
    }
  }
}

extension NearbyError {
  /// An error whose message names the folder here, and does not when it is told to the sender.
  init(_ code: Code, in folder: LocalPath, _ message: (_ folder: String) -> String) {
    self.init(
      code, message("'\(folder)'"), cause: WordsForPeer(description: message("the receiver's folder")))
  }
}
