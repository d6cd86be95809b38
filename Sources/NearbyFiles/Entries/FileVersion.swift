package import NearbySystem

/// What tells one version of a sender's file from every other, without reading it.
package struct FileVersion: Hashable, Sendable {
  package let inode: UInt64
  package let size: UInt64
  package let modified: Timestamp
  /// Its ctime in nanoseconds, unless that is too recent to prove anything.
  package let changed: UInt64?
  /// Whether its copy keeps all that an archive does.
  package let isArchived: Bool

  package init(inode: UInt64, size: UInt64, modified: Timestamp, changed: UInt64?, isArchived: Bool) {
    (self.inode, self.size, self.modified) = (inode, size, modified)
    (self.changed, self.isArchived) = (changed, isArchived)
  }
}

extension Entry {
  /// Nil where the sender's file system keeps no inodes.
  package var version: FileVersion? {
    guard let inode, let modified = attributes.modified else { return nil }
    return FileVersion(
      inode: inode, size: size, modified: modified, changed: changed,
      isArchived: attributes.traits?.mode != nil)
  }
}
