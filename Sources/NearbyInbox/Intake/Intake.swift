package import NearbyFiles
package import NearbySystem

/// The one way in, for every protocol: enter a folder, begin a file, append, end, and publish the results.
///
/// All of it blocks, and one thread uses it at a time. What it throws ends the transfer; an entry that fails alone
/// gets a result that says so.
package protocol Intake: AnyObject {
  var terms: IntakeTerms { get }
  /// Where the top-level entries go.
  var top: IntakeFolder { get }
  /// How much waits for `takeBatch`.
  var backlog: Backlog { get }

  /// Before any entry, if the terms allow it: returns the folders whose files are all unchanged, and need no entries.
  func match(_ folders: [FolderSummary], seed: UInt64) throws -> [FolderSummary]
  func enter(_ entry: Entry, in folder: IntakeFolder) throws -> IntakeFolder
  /// Takes any entry but a folder's. Nil for one without contents, and for a file that its stamps have settled.
  func begin(_ entry: Entry, in folder: IntakeFolder) throws -> (any IntakeFile)?
  /// The entries that have ended since the last call.
  func takeBatch() -> Batch
  /// Once every batch is published: what only this end has, if a mirror has to ask about any.
  func extras() throws -> Extras?
  /// Ends a transfer whose entries have all come. Returns the last results, and what the sender should be told.
  func finish() throws -> (results: [Receipt], notices: [String])
  /// Gives up what it holds. Unless it has finished, partial files stay for a resume if they are `resumable`.
  func close(resumable: Bool)
}

/// A file on its way in. Several can be filled at once, each by one thread.
package protocol IntakeFile: AnyObject {
  typealias Keeper = (UnsafeRawBufferPointer) -> KeptBytes

  /// As offered.
  var path: RelativePath { get }
  var need: Need { get }
  /// Whether `drain` has to come before the next call.
  var isBehind: Bool { get }

  /// What is there that may be the file, or parts of it.
  func openCopies() -> OpenCopies
  /// Takes what comparing them has shown, which changes the `need`.
  func compared(_ comparison: Comparison) throws
  /// Comes before the contents, which follow the first `kept` bytes of the partial. Returns the older version.
  @discardableResult func open(keeping kept: UInt64, reusing: Bool) throws -> OpenCopy?
  /// `bytes` are lent for the call, unless it asks to `keep` them.
  func append(_ bytes: UnsafeRawBufferPointer, keeping keep: Keeper) throws
  func appendHole(length: UInt64) throws
  func drain() async throws
  func end(_ ending: Ending) throws
  /// Drops what has come. With a `revision`, the file begins again as that.
  func discard(for revision: Entry?) throws
}

extension IntakeFile {
  package func append(_ bytes: UnsafeRawBufferPointer) throws { try append(bytes, keeping: KeptBytes.init) }
}

/// What an intake needs of a file.
package enum Need: Equatable, Sendable {
  /// Nothing; its result is in the next batch.
  case nothing(isHeld: Bool)
  /// That its first bytes be compared with the copies. Sending it all does as well.
  case comparison(length: UInt64)
  case contents(mayReuse: Bool)
}

package enum Comparison {
  case identical(OpenCopy, isProven: Bool)
  /// `isCertain` if every candidate has been read.
  case differs(isCertain: Bool)
}

package enum Ending {
  /// `isProven` unless the sender's file may have changed without a trace.
  case whole(isProven: Bool)
  case failed(reason: String)
}

package enum Backlog: Comparable {
  case none, some
  /// The batch had better end than begin another folder, whose staging its end would cut short.
  case nearlyFull
  case full
}

/// What has become of an entry.
package enum Receipt: Sendable {
  case reported(index: Int, FileResult)
  /// A file that is saved with nothing to remark. Its paths are put together only if they are asked for.
  case saved(SavedFile)

  package struct SavedFile: Sendable { let arrival: Arrival }

  package var index: Int {
    switch self {
    case .reported(let index, _): index
    case .saved(let file): file.arrival.index
    }
  }

  package var outcome: Outcome {
    if case .reported(_, let result) = self { result.outcome } else { Outcome(.saved) }
  }

  var result: FileResult {
    switch self {
    case .reported(_, let result): result
    case .saved(let file): file.arrival.destination.result(outcome)
    }
  }
}

/// What a sender has to know of an intake.
package struct IntakeTerms: Sendable {
  /// Whether a file's `need` may be anything but its contents.
  package var asksFirst: Bool = false
  /// Whether it can match whole folders.
  package var matchesFolders: Bool = false
  /// Whether what it confirms is on the disk.
  package var flushes: Bool = false
  /// Where it all goes, below the inbox. Nil if no files are kept.
  package var folder: RelativePath?
  /// A name in the hidden folder there, by which a sender can tell that it sees this very place.
  package var landmark: FileName?
  /// For a watch: the copy is not known to be as its last pass left it.
  package var isCopyInDoubt: Bool = false
  /// By how much files may outgrow the offer. Nil if it takes no revisions.
  package var room: UInt64?
  /// Those of the offer's that it honours.
  package var features: Offer.Features = []
}

/// A folder that has been entered.
package struct IntakeFolder {
  let target: TargetFolder?
  /// Whether its entry's held files count as unchanged. Otherwise each gets a result.
  package var holdsFiles: Bool = false

  /// Keeps counters off a name that will come later. Entries that come in sending order need no such word.
  func reserve(_ name: FileName) { _ = target?.destination(for: name) }
}
