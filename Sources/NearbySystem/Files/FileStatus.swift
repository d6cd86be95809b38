import Glibc

/// A moment as file systems record it.
package struct Timestamp: Hashable, Comparable, Sendable {
  package let seconds: Int64
  /// Below one billion.
  package let nanoseconds: UInt32

  package init(seconds: Int64, nanoseconds: UInt32 = 0) {
    self.seconds = seconds
    self.nanoseconds = min(nanoseconds, 999_999_999)
  }

  /// Times before 1970 count as then.
  package init(milliseconds: Int64) {
    let (seconds, rest) = max(0, milliseconds).quotientAndRemainder(dividingBy: 1000)
    self.init(seconds: seconds, nanoseconds: UInt32(rest) * 1_000_000)
  }

  init(_ time: timespec) { self.init(seconds: Int64(time.tv_sec), nanoseconds: UInt32(time.tv_nsec)) }

  package static var now: Timestamp {
    var time = timespec()
    clock_gettime(CLOCK_REALTIME, &time)
    return Timestamp(time)
  }

  /// Since 1970.
  package var milliseconds: Int64 { seconds &* 1000 &+ Int64(nanoseconds / 1_000_000) }

  package static func < (left: Timestamp, right: Timestamp) -> Bool {
    (left.seconds, left.nanoseconds) < (right.seconds, right.nanoseconds)
  }

  /// The argument of `utimensat` that sets the modification time. The access time is set to now, since
  /// libfuse 2 ignores a call that leaves it out.
  var asModificationTime: [timespec] {
    let now = (1 << 30) - 1  // UTIME_NOW, a macro that Swift does not import.
    return [
      timespec(tv_sec: 0, tv_nsec: now), timespec(tv_sec: Int(clamping: seconds), tv_nsec: Int(nanoseconds)),
    ]
  }
}

/// What `stat` says of a file.
package struct FileStatus: Sendable {
  package enum Kind: Sendable { case file, folder, link, pipe, socket, device }

  /// The same for every name of one file.
  package struct Identity: Hashable, Sendable {
    package let device: UInt64
    package let inode: UInt64
  }

  package let kind: Kind
  package let identity: Identity
  /// The permissions, with the set-ID and sticky bits.
  package let mode: UInt16
  package let owner: UInt32
  package let group: UInt32
  package let size: UInt64
  /// Less than `size` when the file has holes.
  package let allocatedSize: UInt64
  package let nameCount: Int
  package let modified: Timestamp
  /// When contents or attributes last changed. No program can set it back.
  package let changed: Timestamp

  init(_ facts: stat) {
    kind =
      switch facts.st_mode & S_IFMT {
      case S_IFREG: .file
      case S_IFDIR: .folder
      case S_IFLNK: .link
      case S_IFIFO: .pipe
      case S_IFSOCK: .socket
      default: .device
      }
    identity = Identity(device: UInt64(facts.st_dev), inode: UInt64(facts.st_ino))
    mode = UInt16(facts.st_mode & 0o7777)
    (owner, group) = (facts.st_uid, facts.st_gid)
    size = UInt64(clamping: facts.st_size)
    allocatedSize = UInt64(clamping: facts.st_blocks) &* 512
    nameCount = Int(clamping: facts.st_nlink)
    modified = Timestamp(facts.st_mtim)
    changed = Timestamp(facts.st_ctim)
  }

  /// The nine read, write and execute bits.
  package var permissions: UInt16 { mode & 0o777 }

  package var isOwnedByThisUser: Bool { owner == geteuid() }

  /// The bytes of contents that are not in holes, as near as `stat` tells.
  package var dataSize: UInt64 { min(size, allocatedSize) }
}
