package import NearbyFiles
import NearbySystem

/// Makes a manifest's entries, with what an offer's intent needs to know of them besides.
package struct EntryDescriber {
  private let manifest: Manifest
  private let isMirroring: Bool
  private let isArchive: Bool
  /// For each of the manifest's devices, whether its inodes last and its ctimes are real. Empty if no stamps go.
  private var isStamped: [Bool] = []

  /// It blocks.
  package init(_ manifest: Manifest, intent: Offer.Intent) {
    self.manifest = manifest
    isMirroring = intent.isMirroring && !manifest.lacksLargeFiles
    isArchive = manifest.totals.features.contains(.archive)
    guard intent.replaces else { return }
    var cursor = SourceCursor(manifest)
    isStamped = manifest.devices.map { device in
      guard let (folder, name) = try? cursor.locate(device.file),
        let file = try? folder.openFile(name, followingLink: manifest.records[device.file].isFollowed)
      else { return false }
      return file.wholeFlush != .unknown
    }
  }

  /// As it is announced. It blocks.
  package func entry(at index: Int) -> Entry {
    let listed = manifest.records[index]
    let record = listed.awaitsNarrowing ? manifest.narrowed(listed, at: index) : listed
    var entry = manifest.entry(at: index, as: record)
    entry.isListedWhole = isMirroring && record.isListedWhole
    if record.isPartial, manifest.isWatched {
      entry.lostNames = isMirroring ? manifest.lostNames[index] ?? [] : []
    }
    guard let version = version(of: record) else { return entry }
    entry.inode = version.inode
    // With a stamp, a copy that has too few permissions would keep them for good.
    if !record.awaitsNarrowing { entry.changed = version.changed }
    return entry
  }

  /// What a stamp of the file would go by. Nil for one with several names, as no stamp shows that they are still one.
  package func version(at index: Int) -> FileVersion? {
    manifest.isHardLinked(index) ? nil : version(of: manifest.records[index])
  }

  private func version(of record: Manifest.Record) -> FileVersion? {
    guard Int(record.device) < isStamped.count, isStamped[Int(record.device)] else { return nil }
    return FileVersion(
      inode: record.inode, size: record.size, modified: record.modified,
      changed: manifest.began.isTickAfter(nanoseconds: record.changed) ? record.changed : nil,
      isArchived: isArchive)
  }
}
