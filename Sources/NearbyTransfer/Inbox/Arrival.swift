import NearbySystem

/// What became of an entry in the inbox.
package struct Outcome: Sendable {
  package let status: FileResult.Status
  /// The name under which it is held.
  package var name: FileName?
  package var reason: String?
  /// What was found identical.
  var twin: FileStatus?

  package init(_ status: FileResult.Status, name: FileName? = nil, reason: String? = nil) {
    self.status = status
    self.name = name
    self.reason = reason
  }

  static let skipped: Outcome = Outcome(.skipped, reason: "the receiver keeps a different file of that name")

  static func identical(to name: FileName, _ twin: FileStatus) -> Outcome {
    var outcome = Outcome(.identical, name: name)
    outcome.twin = twin
    return outcome
  }
}

/// A whole file or link in the staging folder.
package struct StagedItem: Sendable {
  let key: BytePath
  let status: FileStatus
  /// What stood in its way before it was sent.
  let survey: Survey
  /// Kept open when the kernel has begun to write it out: only an open file is sure to hear of a failure.
  var file: File?
  /// The crate in which it lies.
  var crate: Crate?
}

/// An entry that is ready for the publisher.
package struct Arrival: Sendable {
  package indirect enum State: Sendable {
    case staged(StagedItem)
    case crated(Crate)
    /// Nothing is left to name, but what is held still has to be flushed before it is confirmed.
    case decided(Outcome)
  }

  package let slot: Slot
  package let state: State
  package let isFolder: Bool

  package init(_ slot: Slot, _ state: State, isFolder: Bool = false) {
    self.slot = slot
    self.state = state
    self.isFolder = isFolder
  }

  var stagedItem: StagedItem? { if case .staged(let item) = state { item } else { nil } }

  package func result(_ outcome: Outcome) -> FileResult {
    FileResult(
      path: slot.sentPath, status: outcome.status, savedAs: outcome.name.map(slot.place.savedPath.appending),
      reason: outcome.reason, isFolder: isFolder)
  }
}
