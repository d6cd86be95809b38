import Glibc

extension Descriptor {
  /// A second descriptor for one that a C library owns and may close at any time.
  ///
  /// Neither is inherited by programs started from now on.
  package convenience init(duplicating number: Int32) throws(SystemError) {
    try checked("fcntl") { fcntl(number, F_SETFD, FD_CLOEXEC) }
    self.init(owning: try checked("fcntl") { fcntl(number, F_DUPFD_CLOEXEC, 0) })
  }

  /// A second number for the same open file, for a C library that will close it.
  package func duplicateToGiveAway() throws(SystemError) -> Int32 {
    try checked("fcntl") { fcntl(raw, F_DUPFD_CLOEXEC, 0) }
  }
}
