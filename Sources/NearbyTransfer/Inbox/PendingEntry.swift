import NearbySystem

/// What became of an entry in the inbox.
package struct Outcome: Sendable {
  package let status: FileResult.Status
  /// The name under which it is held.
  package var name: FileName?
  package var reason: String?
  /// What was found identical.
  var match: FileStatus?

  package init(_ status: FileResult.Status, name: FileName? = nil, reason: String? = nil) {
    self.status = status
    self.name = name
    self.reason = reason
  }

  static let skipped: Outcome = Outcome(.skipped, reason: "the receiver keeps a different file of that name")

  static func identical(to name: FileName, _ match: FileStatus) -> Outcome {
    var outcome = Outcome(.identical, name: name)
    outcome.match = match
    return outcome
  }
}

/// A whole file or link in the staging folder.
package struct StagedItem: Sendable {
  let key: BytePath
  let status: FileStatus
  /// What stood in its way before it was sent.
  let existing: ExistingCopies
  /// Kept open when the kernel has begun to write it out: only an open file is sure to hear of a failure.
  var file: File?
  /// The staged folder in which it lies.
  var stagedFolder: StagedFolder?
}

/// An entry that is ready for the publisher.
package struct PendingEntry: Sendable {
  package indirect enum State: Sendable {
    case staged(StagedItem)
    case stagedFolder(StagedFolder)
    /// Nothing is left to name, but what is held still has to be flushed before it is confirmed.
    case decided(Outcome)
  }

  package let destination: EntryDestination
  package let state: State
  package let isFolder: Bool

  package init(_ destination: EntryDestination, _ state: State, isFolder: Bool = false) {
    self.destination = destination
    self.state = state
    self.isFolder = isFolder
  }

  var stagedItem: StagedItem? { if case .staged(let item) = state { item } else { nil } }

  package func result(_ outcome: Outcome) -> FileResult {
    FileResult(
      path: destination.sentPath, status: outcome.status,
      savedAs: outcome.name.map(destination.parent.savedPath.appending),
      reason: outcome.reason, isFolder: isFolder)
  }
}
