package import NearbyFiles

/// A manifest as a tree, for receivers that choose what they take.
extension Manifest {
  /// An entry and all below it.
  func subtree(at index: Int) -> Range<Int> {
    index..<(records[(index + 1)...].firstIndex { $0.depth <= records[index].depth } ?? records.count)
  }

  /// The entries directly in a folder, or for nil at the top level.
  package func children(of folder: Int?) -> [Int] {
    (folder.map(subtree) ?? indices).filter { records[$0].parent == folder ?? -1 }
  }

  /// The entry at `path`, if it was offered.
  package func index(of path: RelativePath) -> Int? {
    var found: Int?
    for component in path.components {
      found = children(of: found).first {
        records[$0].nameLength == component.bytes.count && name(at: $0) == component
      }
      if found == nil { break }
    }
    return found
  }

  /// A number that is the same in another run only if the file is. Nil for what is not on the disk.
  package func version(at index: Int) -> UInt64? {
    records[index].kind == .file ? records[index].fingerprint : nil
  }

  /// An offer of some entries and all below them, under a new ID.
  package func offer(of tops: [Int]) -> Offer {
    var offer = Offer()
    offer.names = tops.prefix(FileLimits.offeredNames).map(name)
    offer.otherNameCount = tops.count - offer.names.count
    offer.byteCount = 0
    for entry in tops.lazy.flatMap(subtree).map(entry) {
      if entry.kind == .folder { offer.folderCount += 1 } else { offer.fileCount += 1 }
      offer.byteCount = entry.kind == .file(size: nil) ? nil : offer.byteCount.map { $0 + entry.size }
    }
    return offer
  }
}
