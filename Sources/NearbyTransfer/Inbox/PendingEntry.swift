import NearbySystem

/// What became of an entry in the inbox.
struct Outcome: Sendable {
  let status: FileResult.Status
  /// The name under which it is held.
  var name: FileName?
  var reason: String?
  /// What was found identical.
  var match: FileStatus?
  /// The match as it was confirmed, if nothing can have changed it since it was read.
  var verified: FileStatus?
  var replaced: FileResult.Replaced?

  init(_ status: FileResult.Status, name: FileName? = nil, reason: String? = nil) {
    self.status = status
    self.name = name
    self.reason = reason
  }

  static let skipped: Outcome = Outcome(.skipped, reason: "the receiver keeps a different file of that name")

  static let newer: Outcome = Outcome(.skipped, reason: "the receiver's copy is newer")

  static let nameTaken: Outcome = Outcome(
    .failed, reason: "something else has its name at the receiver, and has to be moved away there")

  static let protected: Outcome = Outcome(.failed, reason: "the receiver protects that place from transfers")

  static func unstorable(_ reason: String) -> Outcome {
    Outcome(.failed, reason: "the receiver cannot store it: \(reason)")
  }

  static func identical(to name: FileName, _ match: FileStatus) -> Outcome {
    var outcome = Outcome(.identical, name: name)
    outcome.match = match
    return outcome
  }
}

/// A whole file or link in the staging folder.
final class StagedItem: Sendable {
  let key: BytePath
  let area: StagingArea
  let status: FileStatus
  /// What stood in its way before it was sent.
  let existing: ExistingCopies
  /// Kept open when the kernel has begun to write it out: only an open file is sure to hear of a failure.
  let file: File?
  /// The staged folder in which it lies.
  let stagedFolder: StagedFolder?

  init(
    key: BytePath, area: StagingArea, status: FileStatus, existing: ExistingCopies, file: File? = nil,
    stagedFolder: StagedFolder? = nil
  ) {
    (self.key, self.area, self.status, self.existing) = (key, area, status, existing)
    (self.file, self.stagedFolder) = (file, stagedFolder)
  }
}

/// An entry that is ready for the publisher. It is handed from thread to thread, and only one uses it at a time.
final class PendingEntry: @unchecked Sendable {
  enum State: Sendable {
    case staged(StagedItem)
    case stagedFolder(StagedFolder)
    /// A small file that a worker stages. `awaitStaging` has to come before the publisher.
    case batched(SmallFileBatch, place: Int)
    /// A hard link to an earlier entry.
    indirect case furtherName(LinkedFile, ExistingCopies)
    /// Nothing is left to name, but what is held still has to be flushed before it is confirmed.
    indirect case decided(Outcome)
  }

  let destination: EntryDestination
  private(set) var state: State
  let isFolder: Bool
  /// The sender's, which a copy that is found identical may have to take.
  let attributes: Attributes?
  /// The sender's half of the stamp that a file is to get.
  var original: Stamp.Original?
  /// It is a folder that an earlier transfer has put on the disk.
  var isFlushed: Bool = false
  /// Set for a file that later entries are linked to.
  var linkedFile: LinkedFile?

  init(_ destination: EntryDestination, _ state: State, isFolder: Bool = false, attributes: Attributes? = nil)
  {
    self.attributes = attributes
    self.destination = destination
    self.state = state
    self.isFolder = isFolder
  }

  var stagedItem: StagedItem? { if case .staged(let item) = state { item } else { nil } }

  /// It blocks, and throws when the disk has failed.
  func awaitStaging() throws {
    if case .batched(let batch, let place) = state { state = try batch.state(at: place) }
  }

  func result(_ outcome: Outcome) -> FileResult {
    FileResult(
      path: destination.sentPath, status: outcome.status,
      savedAs: outcome.name.map(destination.parent.savedPath),
      reason: outcome.reason, isFolder: isFolder, replaced: outcome.replaced)
  }
}
