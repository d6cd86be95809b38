import Nearby
import NearbySystem

/// One sender's writing to an inbox: the only way in, for every protocol.
///
/// A `EntryStager` makes folders and stages files, and a `Publisher` gives them their names. The two may run
/// on different threads. All of it blocks, so use it from `withOwnThread`.
package final class InboxWriter: Sendable {
  package let inbox: Inbox
  package let intent: Offer.Intent

  let root: Folder
  let wholeFlush: WholeFlush
  let staging: StagingArea
  let confirmed: ConfirmedFiles
  let umask: UInt16 = currentUmask()
  let newFolders: Locked<NewFolders> = Locked(NewFolders())
  private let onNotice: @Sendable (String) -> Void
  private let hasWarned: Locked<Bool> = Locked(false)
  private let isStagingTrusted: Locked<Bool> = Locked(true)

  /// Begins a writer of `offer` into `folder`, below the inbox. End it with `close`.
  ///
  /// - Parameter owner: Names the sender. Only the same owner can resume its partial files.
  /// - Throws: `unwritableDestination`, or `noSpace` when the offer cannot fit.
  package init(
    of offer: Offer, from owner: String, into folder: RelativePath, of inbox: Inbox,
    confirmed: ConfirmedFiles = ConfirmedFiles(), onNotice: @escaping @Sendable (String) -> Void
  ) async throws {
    self.inbox = inbox
    self.onNotice = onNotice
    intent = offer.intent
    root = try inbox.openRoot(forWriting: intent != .check)
    wholeFlush = root.wholeFlush
    self.confirmed = confirmed
    let names = offer.isResumable && intent != .check ? Set(offer.names) : []
    try await inbox.writers.join(.init(owner: owner, folder: folder, names: names, confirmed: confirmed)) {
      onNotice("waiting for this sender's earlier transfer of the same names to end")
    }
    staging = StagingArea(root: root, owner: owner)
    do {
      if intent != .check { try checkSpace(for: offer, in: folder) }
    } catch {
      close(isFinished: false)
      throw error
    }
  }

  var policy: Inbox.ConflictPolicy { intent == .update ? .overwrite : inbox.options.conflictPolicy }

  /// Ends the writer, once its stager and publisher have stopped.
  ///
  /// A finished one gives its folders their modes and times, which adding files would have disturbed.
  /// An unfinished one keeps its partial files for a resume.
  package func close(isFinished: Bool) {
    if isFinished {
      var cursor = FolderCursor(root: root)
      newFolders.withLock { $0 }.forEachInnermostFirst { path, attributes in
        guard let folder = try? cursor.open(path) else { return }
        apply(attributes, to: folder, settingPermissions: attributes.permissions & 0o700 != 0o700)
      }
    }
    staging.close(keepingFiles: !isFinished && isStagingTrusted.withLock { $0 })
    inbox.writers.leave(confirmed)
  }

  /// Sets attributes. A file system that has none is worth one notice, and no failure.
  func apply(_ attributes: Attributes, to item: some OpenItem, settingPermissions: Bool) {
    do {
      if let modified = attributes.modified { try item.setModified(modified) }
      if settingPermissions { try item.setPermissions(attributes.permissions & ~umask) }
    } catch {
      guard hasWarned.withLock({ exchange(&$0, with: true) }) == false else { return }
      onNotice("modes or times cannot be kept in '\(inbox.folder)': \(error)")
    }
  }

  /// Runs `change` on a target folder. If the sender's own mode has made that read-only, as in a Go module
  /// cache, the owner's write bit is set for the moment; otherwise it could never be brought up to date.
  func changing<Result>(_ folder: Folder, of target: TargetFolder, _ change: () throws -> Result) throws
    -> Result
  {
    guard target.isReadOnlyAtSender, !target.isNew else { return try change() }
    return try inbox.writers.unlocking.withLock { _ in
      let mode = try folder.status().mode
      guard mode & 0o200 == 0, (try? folder.setPermissions(mode | 0o200)) != nil else { return try change() }
      defer { try? folder.setPermissions(mode) }
      return try change()
    }
  }

  /// After a failed flush the cache may show bytes that the disk lacks, so no partial may be reused.
  func distrustStaging() { isStagingTrusted.withLock { $0 = false } }

  /// The outcome of an entry that met `error`.
  ///
  /// - Throws: A `NearbyError` when the fault is the whole disk's, or not the file system's at all.
  package func outcome(of error: any Error) throws -> Outcome {
    guard let fault = error as? SystemError,
      ![.noSpace, .quotaExceeded, .inputOutput, .readOnly].contains(fault.code)
    else { throw inbox.failure(error) }
    let hint =
      switch fault.code {
      case .invalidArgument, .illegalBytes, .nameTooLong: " (its file system may not allow that name)"
      case .otherDevice: " (its folder lies on another file system than the inbox)"
      default: ""
      }
    return Outcome(.failed, reason: "the receiver cannot store it: \(fault)\(hint)")
  }
}
