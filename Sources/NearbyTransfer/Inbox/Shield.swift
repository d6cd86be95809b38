import NearbySystem

/// The files that one transfer has confirmed, by inode. While it runs, nothing replaces them.
///
/// Inodes, not names, because a file system may fold two names into one.
package final class Shield: Sendable {
  private let inodes: Locked<Set<UInt64>> = Locked([])

  package init() {}

  func cover(_ files: [FileStatus]) { inodes.withLock { $0.formUnion(files.lazy.map(\.identity.inode)) } }

  func covers(_ file: FileStatus) -> Bool { inodes.withLock { $0.contains(file.identity.inode) } }
}
