package import NearbySystem

extension FileStatus {
  /// Tells a file from its copies, and from what it was before a change, on every machine that mounts it.
  /// A folder changes with every file that arrives in it, so its fingerprint goes by the inode alone.
  package var fingerprint: UInt64 {
    Self.fingerprint(inode: identity.inode, changed: kind == .folder ? 0 : changed.wrappingNanoseconds)
  }

  package static func fingerprint(inode: UInt64, changed: UInt64) -> UInt64 {
    inode &* 0x9E37_79B9_7F4A_7C15 &+ changed
  }
}

extension Timestamp {
  package var wrappingNanoseconds: UInt64 {
    UInt64(bitPattern: seconds) &* 1_000_000_000 &+ UInt64(nanoseconds)
  }

  /// Whether a change from this moment on is sure to give a file another ctime than the one that it has.
  package func isTickAfter(nanoseconds changed: UInt64) -> Bool {
    let isCoarse = changed.isMultiple(of: 1_000_000_000)
    let tick = isCoarse ? FileLimits.coarseTickMilliseconds : FileLimits.clockTickMilliseconds
    return Int64(bitPattern: wrappingNanoseconds &- changed) > tick * 1_000_000
  }
}
