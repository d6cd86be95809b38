import NearbyFiles
import NearbySystem

/// An entry on its way into the inbox.
final class Arrival: Sendable {
  let index: Int
  let destination: EntryDestination
  let kind: FileStatus.Kind
  /// Nil for a stream. That of a link is its target's length.
  let size: UInt64?
  let attributes: Attributes
  let evidence: StampEvidence

  init(_ entry: Entry, at destination: EntryDestination, evidence: StampEvidence = StampEvidence()) {
    (index, self.destination, attributes, self.evidence) = (
      entry.index, destination, entry.attributes, evidence
    )
    switch entry.kind {
    case .file(let size): (kind, self.size) = (.file, size)
    case .folder: (kind, size) = (.folder, 0)
    case .link(let target): (kind, size) = (.link, UInt64(target.bytes.count))
    case .unavailable: (kind, size) = (.file, 0)
    }
  }

  /// A folder on the way to the one into which a transfer goes.
  convenience init(folderAt destination: EntryDestination) {
    self.init(
      Entry(index: 0, depth: 0, name: destination.name, kind: .folder, attributes: .ofPlainFolder),
      at: destination)
  }
}

extension Attributes {
  /// Those of a folder that is left as `mkdir` makes it.
  static let ofPlainFolder: Attributes = Attributes(permissions: 0o777, modified: nil)
}

/// The name at which an entry's search ended, and its fate there.
struct Placement: Sendable {
  let name: FileName
  /// Which of its names that is, where 1 is its own.
  let counter: Int
  let fate: Fate
  /// What stands there.
  var status: FileStatus?
  /// Since when it has, in milliseconds.
  var since: Int64 = 0
  /// Whether it is the sender's own copy.
  var isOwn: Bool = false
}

/// What the inbox held for a file or link when that was announced.
struct Survey: Sendable {
  /// Where it goes, unless a candidate is identical.
  let placement: Placement
  /// Its outcome, if there is then no use in sending it.
  let outcome: Outcome?
  /// What would be confirmed if it had the same contents.
  var candidates: [(name: FileName, status: FileStatus)] = []
  /// They have been compared with the whole file, and differ.
  var areCandidatesRuledOut: Bool = false
  /// The latest version, with its folder if the file has moved.
  var basis: (name: FileName, folder: RelativePath?)?
  /// The length of an adopted partial file.
  var partialSize: UInt64?
}
