import Glibc

/// What open files and open folders have in common. All of it blocks.
package protocol OpenItem: Sendable {
  var descriptor: Descriptor { get }
}

extension OpenItem {
  package func status() throws(SystemError) -> FileStatus {
    var facts = stat()
    try fileCall("fstat") { fstat(descriptor.raw, &facts) }
    return FileStatus(facts)
  }

  package func setPermissions(_ permissions: UInt16) throws(SystemError) {
    try fileCall("fchmod") { fchmod(descriptor.raw, mode_t(permissions)) }
  }

  package func setGroup(_ group: UInt32) throws(SystemError) {
    try fileCall("fchown") { fchown(descriptor.raw, .max, group) }
  }

  package func setModified(_ time: Timestamp) throws(SystemError) {
    try fileCall("futimens") { futimens(descriptor.raw, time.asModificationTime) }
  }

  /// Waits until the contents (of a folder, its names) are on the disk.
  ///
  /// After a failure the kernel has dropped the unwritten data, so a second try proves nothing.
  package func flush() throws(SystemError) {
    try fileCall("fsync") { fsync(descriptor.raw) }
  }

  /// Takes the advisory lock, which lasts until the descriptor closes or the process dies.
  ///
  /// - Returns: False when someone else holds it.
  package func tryLock(shared: Bool = false) throws -> Bool {
    let operation = (shared ? LOCK_SH : LOCK_EX) | LOCK_NB
    return try ignoring(.wouldBlock) { try fileCall("flock") { flock(descriptor.raw, operation) } } != nil
  }

  /// Gives the lock up now. Closing would not, while a child that has yet to `exec` shares the descriptor.
  package func unlock() { flock(descriptor.raw, LOCK_UN) }
}
