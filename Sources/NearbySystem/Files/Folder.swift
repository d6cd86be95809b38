import CLinux
import Glibc

/// An open folder. Its calls take names relative to it, follow no link at the name unless asked to, and
/// block.
package struct Folder: OpenItem {
  /// The working directory, against which a user's paths resolve. It has no status and no listing.
  package static let current: Folder = Folder(descriptor: Descriptor(owning: AT_FDCWD))

  package let descriptor: Descriptor

  // MARK: Looking

  /// Nil when nothing has that name.
  package func status(of name: BytePath, followingLink: Bool = false) throws -> FileStatus? {
    var facts = stat()
    let flags = followingLink ? 0 : AT_SYMLINK_NOFOLLOW
    return try ignoring(.notFound) {
      try fileCall("fstatat", name) { fstatat(descriptor.raw, $0, &facts, flags) }
      return FileStatus(facts)
    }
  }

  /// The names in the folder, in no order, without `.` and `..`.
  package func names() throws -> [BytePath] {
    // `closedir` closes the number that it was given, so it gets one of its own.
    let number = try fileCall("openat") { clinux_openat(descriptor.raw, ".", O_RDONLY | O_CLOEXEC, 0) }
    guard let listing = fdopendir(number) else {
      defer { close(number) }
      throw SystemError("fdopendir", SystemError.Code(rawValue: errno))
    }
    defer { closedir(listing) }
    var names: [BytePath] = []
    while true {
      errno = 0
      guard let entry = readdir(listing) else { break }
      let text = UnsafeRawPointer(entry.pointer(to: \.d_name)!).assumingMemoryBound(to: CChar.self)
      if strcmp(text, ".") == 0 || strcmp(text, "..") == 0 { continue }
      names.append(BytePath(UnsafeRawBufferPointer(start: text, count: strlen(text))))
    }
    guard errno == 0 else { throw SystemError("readdir", SystemError.Code(rawValue: errno)) }
    return names
  }

  package func linkTarget(of name: BytePath) throws -> BytePath {
    BytePath(
      try withUnsafeTemporaryAllocation(of: CChar.self, capacity: Int(PATH_MAX)) { text in
        let count = try fileCall("readlinkat", name) {
          readlinkat(descriptor.raw, $0, text.baseAddress!, text.count)
        }
        return Array(UnsafeRawBufferPointer(start: text.baseAddress, count: count))
      })
  }

  /// Throws unless this process may add names to the folder.
  package func checkWritable() throws(SystemError) {
    try fileCall("faccessat") { faccessat(descriptor.raw, ".", W_OK | X_OK, AT_EACCESS) }
  }

  // MARK: Opening

  package func openFolder(_ name: BytePath, followingLink: Bool = false) throws(SystemError) -> Folder {
    Folder(descriptor: try open(name, O_RDONLY | O_DIRECTORY | (followingLink ? 0 : O_NOFOLLOW)))
  }

  /// Opens a file to read. It does not wait if a pipe has taken the file's place.
  package func openFile(_ name: BytePath, followingLink: Bool = false) throws(SystemError) -> File {
    File(descriptor: try open(name, O_RDONLY | O_NONBLOCK | O_NOCTTY | (followingLink ? 0 : O_NOFOLLOW)))
  }

  package func openFileForUpdate(_ name: BytePath) throws(SystemError) -> File {
    File(descriptor: try open(name, O_RDWR | O_NONBLOCK | O_NOFOLLOW))
  }

  private func open(_ name: BytePath, _ flags: Int32, mode: UInt16 = 0) throws(SystemError) -> Descriptor {
    Descriptor(
      owning: try fileCall("openat", name) {
        clinux_openat(descriptor.raw, $0, flags | O_CLOEXEC, mode_t(mode))
      })
  }

  // MARK: Creating, which fails with `exists` rather than replace anything. The umask applies.

  package func createFile(_ name: BytePath, permissions: UInt16) throws(SystemError) -> File {
    File(descriptor: try open(name, O_RDWR | O_CREAT | O_EXCL, mode: permissions))
  }

  package func createFolder(_ name: BytePath, permissions: UInt16 = 0o777) throws(SystemError) {
    try fileCall("mkdirat", name) { mkdirat(descriptor.raw, $0, mode_t(permissions)) }
  }

  package func createLink(_ name: BytePath, to target: BytePath) throws(SystemError) {
    guard !target.bytes.contains(0) else { throw SystemError("symlinkat", .invalidArgument) }
    try fileCall("symlinkat", name) { name in target.withCString { symlinkat($0, descriptor.raw, name) } }
  }

  /// Gives a file, or a link itself, a further name.
  package func link(_ name: BytePath, as newName: BytePath, in folder: Folder) throws(SystemError) {
    try fileCall("linkat", newName) { new in
      name.withCString { linkat(descriptor.raw, $0, folder.descriptor.raw, new, 0) }
    }
  }

  // MARK: Changing

  /// Follows a link, as Linux has no other form: use it only in a folder that nobody else can write to.
  package func setPermissions(of name: BytePath, to permissions: UInt16) throws(SystemError) {
    try fileCall("fchmodat", name) { fchmodat(descriptor.raw, $0, mode_t(permissions), 0) }
  }

  package func setModified(of name: BytePath, to time: Timestamp) throws(SystemError) {
    try fileCall("utimensat", name) {
      utimensat(descriptor.raw, $0, time.asModificationTime, AT_SYMLINK_NOFOLLOW)
    }
  }

  package func removeFile(_ name: BytePath) throws(SystemError) {
    try fileCall("unlinkat", name) { unlinkat(descriptor.raw, $0, 0) }
  }

  /// Removes a folder that is empty.
  package func removeFolder(_ name: BytePath) throws(SystemError) {
    try fileCall("unlinkat", name) { unlinkat(descriptor.raw, $0, AT_REMOVEDIR) }
  }

  /// Moves a file, atomically replacing any that has the new name.
  package func move(_ name: BytePath, over newName: BytePath, in folder: Folder) throws(SystemError) {
    try fileCall("renameat", newName) { new in
      name.withCString { renameat(descriptor.raw, $0, folder.descriptor.raw, new) }
    }
  }

  /// Gives two things each other's names in one step. Returns false where the file system cannot.
  package func exchange(_ name: BytePath, with otherName: BytePath, in folder: Folder) throws -> Bool {
    try ignoring(.invalidArgument, .notImplemented, .unsupported) {
      try fileCall("exchange", otherName) { other in
        name.withCString { clinux_exchange(descriptor.raw, $0, folder.descriptor.raw, other) }
      }
    } != nil
  }

  /// Moves a file, or fails with `exists` when the new name is taken.
  ///
  /// NFS and many FUSE file systems lack `RENAME_NOREPLACE`; a hard link is as atomic there. Where that is
  /// missing too, a check comes before the rename, under a lock that Nearby's other processes respect.
  package func move(_ name: BytePath, to newName: BytePath, in folder: Folder) throws {
    let (from, to) = (descriptor.raw, folder.descriptor.raw)
    let moved = try ignoring(.invalidArgument, .notImplemented, .unsupported) {
      try fileCall("renameat2", newName) { new in
        name.withCString { clinux_rename_without_replacing(from, $0, to, new) }
      }
    }
    guard moved == nil else { return }
    let linked: Void? = try ignoring(
      .notPermitted, .accessDenied, .invalidArgument, .otherDevice, .notImplemented, .unsupported,
      .inputOutput
    ) {
      try link(name, as: newName, in: folder)
    }
    guard linked == nil else { return try removeFile(name) }
    try Self.uncheckedMoves.withLock { _ in
      let locked = try? folder.openFolder(".")
      defer { locked?.unlock() }
      // Another program may hold it for good, as flock(1) does.
      for _ in 0..<250 {
        guard (try? locked?.tryLock()) == false else { break }
        usleep(1000)
      }
      guard try folder.status(of: newName) == nil else { throw SystemError("renameat", .exists) }
      try move(name, over: newName, in: folder)
    }
  }

  private static let uncheckedMoves: Locked<Void> = Locked(())
}
