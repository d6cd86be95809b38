import Glibc

/// What flushing a whole file system with `syncfs` proves.
package enum WholeFlush: Sendable {
  /// It reaches the disk, and reports failed writes.
  case reliable
  /// It reaches the disk, but only a file's own flush reports a failed write.
  case silent
  /// It may not reach the disk, as on network and FUSE file systems.
  case unknown

  static let zfs: Int64 = 0x2FC1_2FC1

  /// `type` is the magic number of statfs(2).
  init(fileSystemType type: Int64) {
    let (ext, xfs, btrfs, f2fs, tmpfs): (Int64, Int64, Int64, Int64, Int64) =
      (0xEF53, 0x5846_5342, 0x9123_683E, 0xF2F5_2010, 0x0102_1994)
    let overlay: Int64 = 0x794C_7630
    switch type {
    case ext, xfs, btrfs, f2fs, tmpfs: self = Self.kernelReportsErrors ? .reliable : .silent
    case Self.zfs, overlay: self = .silent
    default: self = .unknown
    }
  }

  /// Linux has done so since 5.8.
  private static let kernelReportsErrors: Bool = {
    var system = utsname()
    uname(&system)
    let numbers = withUnsafeBytes(of: system.release) { release in
      release.split { !(48...57).contains($0) }.compactMap { Int(String(decoding: $0, as: UTF8.self)) }
    }
    return !numbers.lexicographicallyPrecedes([5, 8])
  }()
}
