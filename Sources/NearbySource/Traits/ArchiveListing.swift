import NearbyFiles
import NearbySystem

/// What a manifest holds for an archive.
struct ArchiveListing: Sendable {
  /// For each name of a file that has several among the entries, the index of the first.
  private(set) var firstNames: [Int: Int] = [:]

  /// Only those that say more than the entry's permissions do.
  private var traits: [Int: Traits] = [:]
  private var linkedFiles: [FileStatus.Identity: Int] = [:]
  private var reader: TraitReader = TraitReader()

  var notice: String? {
    reader.omissions.map {
      "the attributes and ACLs of '\($0.first)'\($0.count > 1 ? " and \($0.count - 1) more" : "") are left out: "
        + "they are too large, or cannot be read"
    }
  }

  /// Looks at a file or folder, and returns whether it is a further name of an earlier entry. It blocks.
  mutating func add(_ index: Int, at path: BytePath, status: FileStatus) -> Bool {
    let found = reader.traits(of: path, status: status)
    if found != Traits(mode: status.permissions, isFolder: false) { traits[index] = found }
    guard status.kind == .file, status.nameCount > 1 else { return false }
    guard let first = linkedFiles[status.identity] else {
      linkedFiles[status.identity] = index
      return false
    }
    (firstNames[first], firstNames[index]) = (first, first)
    return true
  }

  /// Adds to the entry of a file or folder.
  func complete(_ entry: inout Entry) {
    entry.attributes.traits =
      traits[entry.index] ?? Traits(mode: entry.attributes.permissions, isFolder: false)
    entry.firstName = firstNames[entry.index]
  }
}
