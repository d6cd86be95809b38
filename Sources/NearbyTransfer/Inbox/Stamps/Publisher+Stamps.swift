import NearbySystem

extension Publisher {
  /// Records the stamps of a group that is flushed. Its files had their names at `named`, so a later change is
  /// somebody else's.
  func recordStamps(of entries: [PendingEntry], outcomes: [Outcome], named: Timestamp) {
    guard let record = writer.stamps, writer.inbox.options.flushes else { return }
    var folders: [(path: RelativePath, stamps: [Stamp])] = []
    var places: [ObjectIdentifier: Int] = [:]
    for (pending, outcome) in zip(entries, outcomes) {
      let (target, name) = (pending.destination.parent, pending.destination.name)
      guard let original = pending.original, target.hasStamps, outcome.name == name,
        let verified = outcome.status == .saved ? pending.stagedItem?.status : outcome.verified,
        let found = try? cursor.open(target).status(of: name.raw), found.isVersion(of: verified),
        found.changed <= (outcome.status == .saved ? named : verified.changed)
      else { continue }
      if places[ObjectIdentifier(target)] == nil {
        places[ObjectIdentifier(target)] = folders.count
        folders.append((target.savedPath(), []))
      }
      folders[places[ObjectIdentifier(target), default: 0]].stamps.append(
        Stamp(name: name, copy: Stamp.copy(found), original: original))
    }
    record.add(folders)
  }
}

extension FileStatus {
  /// Whether it is the same file with the same size and mtime. A new name changes only its ctime.
  func isVersion(of other: FileStatus) -> Bool {
    (identity, size, modified) == (other.identity, other.size, other.modified)
  }
}
