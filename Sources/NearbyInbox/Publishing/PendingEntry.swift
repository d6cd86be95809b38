import NearbyFiles
import NearbySystem

/// A whole file or link in the staging folder.
final class StagedItem: Sendable {
  let key: BytePath
  let area: StagingArea
  let status: FileStatus
  /// Kept open when the kernel has begun to write it out: only an open file is sure to hear of a failure.
  let file: File?
  /// The staged folder in which it lies.
  let stagedFolder: StagedFolder?
  /// Whether an earlier run has written some of it.
  let isAdopted: Bool

  init(
    key: BytePath, area: StagingArea, status: FileStatus, file: File? = nil,
    stagedFolder: StagedFolder? = nil,
    isAdopted: Bool = false
  ) {
    (self.key, self.area, self.status) = (key, area, status)
    (self.file, self.stagedFolder, self.isAdopted) = (file, stagedFolder, isAdopted)
  }
}

/// An entry that is ready for the publisher.
struct PendingEntry: Sendable {
  enum State: Sendable {
    case staged(StagedItem)
    case stagedFolder(StagedFolder)
    /// A hard link to an earlier entry.
    case furtherName(LinkedFile)
    /// A folder that has its name, and is still to be flushed.
    case made(FileName)
    /// What is there already, and is still to be flushed. `isProven` if no change since its reading can go unseen.
    indirect case found(FileName, FileStatus, isProven: Bool)
    /// It does not arrive.
    indirect case decided(Outcome)
  }

  /// Keeps the entry small, as most have no survey.
  private final class Details: Sendable {
    let survey: Survey

    init(_ survey: Survey) { self.survey = survey }
  }

  let arrival: Arrival
  let state: State
  /// What it counts for in the summary.
  let size: UInt64
  /// The sender's half of the stamp that a file is to get.
  var original: Stamp.Original?
  /// It is a folder that an earlier transfer has put on the disk.
  var isFlushed: Bool = false
  /// Set for a file that later entries are linked to.
  var linkedFile: LinkedFile?
  private var details: Details?

  init(_ arrival: Arrival, _ state: State, size: UInt64 = 0) {
    (self.arrival, self.state, self.size) = (arrival, state, size)
  }

  /// What stood in its way before it was sent. Nil where nothing was looked for.
  var survey: Survey? {
    get { details?.survey }
    set { details = newValue.map(Details.init) }
  }

  var target: TargetFolder { arrival.destination.parent }

  var stagedItem: StagedItem? { if case .staged(let item) = state { item } else { nil } }
}

/// Where the inbox holds an entry whole.
struct Holding {
  let name: FileName
  /// As it was saved or confirmed. Nil for a folder that the transfer has made.
  var status: FileStatus?
  /// Whether it was there already.
  var isFound: Bool = false
  /// Whether nothing can have changed it unseen since it was written or read.
  var isProven: Bool = true
  var marks: Outcome.Marks = []
  /// That of a found one, before it took any attributes.
  var fingerprint: UInt64?
}
