package import NearbyFiles
import NearbySystem

/// Makes a manifest's entries, with what an offer's intent needs to know of them besides.
package struct EntryDescriber {
  private let manifest: Manifest
  private let isMirroring: Bool
  /// For each of the manifest's devices, whether its inodes last and its ctimes are real. Empty if no stamps go.
  private var isStamped: [Bool] = []

  /// It blocks.
  package init(_ manifest: Manifest, intent: Offer.Intent) {
    self.manifest = manifest
    isMirroring = intent.isMirroring && !manifest.lacksLargeFiles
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
    var entry = entry(at: index, as: record)
    // With a stamp, its copy would keep too few permissions for good.
    if record.awaitsNarrowing { entry.changed = nil }
    return entry
  }

  /// With all that a stamp goes by, but perhaps too few permissions.
  package func outline(at index: Int) -> Entry { entry(at: index, as: manifest.records[index]) }

  private func entry(at index: Int, as record: Manifest.Record) -> Entry {
    var entry = manifest.entry(at: index, as: record)
    entry.isListedWhole = isMirroring && record.isListedWhole
    if record.isPartial, manifest.isWatched {
      entry.lostNames = isMirroring ? manifest.lostNames[index] ?? [] : []
    }
    guard Int(record.device) < isStamped.count, isStamped[Int(record.device)] else { return entry }
    entry.inode = record.inode
    if manifest.began.isTickAfter(nanoseconds: record.changed) { entry.changed = record.changed }
    return entry
  }
}
