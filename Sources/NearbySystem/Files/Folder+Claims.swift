import Glibc

/// Claims tell programs, of any user, which of a folder's numbered things the others use.
///
/// Each is a shared lock on one offset, and lasts until the folder that made it is closed.
extension Folder {
  /// `F_OFD_GETLK` and `F_OFD_SETLK`, which are behind `_GNU_SOURCE`.
  private enum Command: Int32 {
    case test = 36
    case set
  }

  package func claim(_ number: Int) throws(SystemError) { _ = try lock(.set, F_RDLCK, at: number) }

  /// Whether any other opening of the folder has claimed it, in this process too.
  package func isClaimed(_ number: Int) throws(SystemError) -> Bool {
    try lock(.test, F_WRLCK, at: number).l_type != F_UNLCK
  }

  private func lock(_ command: Command, _ kind: Int32, at offset: Int) throws(SystemError) -> flock {
    var range = flock(l_type: Int16(kind), l_whence: Int16(SEEK_SET), l_start: offset, l_len: 1, l_pid: 0)
    try checked("fcntl") { fcntl(descriptor.raw, command.rawValue, &range) }
    return range
  }
}
