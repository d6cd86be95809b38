import CLinux
import Glibc

/// Facts and calls that concern the whole file system on which a folder lies.
extension Folder {
  /// The bytes that this user may still write, or nil when the file system does not say.
  package func freeSpace() -> UInt64? { bytes { geteuid() == 0 ? $0.f_bfree : $0.f_bavail } }

  /// The size of the file system, or nil when it does not say.
  package func capacity() -> UInt64? { bytes { $0.f_blocks } }

  private func bytes(ofBlocks blocks: (statvfs) -> fsblkcnt_t) -> UInt64? {
    var facts = statvfs()
    guard (try? fileCall("fstatvfs") { fstatvfs(descriptor.raw, &facts) }) != nil, facts.f_blocks > 0 else {
      return nil
    }
    let (bytes, isTooLarge) = UInt64(blocks(facts)).multipliedReportingOverflow(by: UInt64(facts.f_frsize))
    return isTooLarge ? nil : bytes
  }

  /// Waits until everything written to the file system is on the disk.
  ///
  /// Where it is `reliable`, it reports any write that has failed since this folder was opened.
  package func flushFileSystem() throws(SystemError) {
    try fileCall("syncfs") { clinux_syncfs(descriptor.raw) }
  }
}

extension OpenItem {
  /// How far `flushFileSystem` can be relied on here.
  package var wholeFlush: WholeFlush {
    FileFaults.wholeFlush ?? WholeFlush(fileSystemType: clinux_file_system_type(descriptor.raw))
  }
}

/// The permission bits that the process withholds from what it creates.
///
/// `umask` can only be read by setting it, which would race with other threads, so this asks `/proc`.
package func currentUmask() -> UInt16 {
  var text = [UInt8](repeating: 0, count: 512)
  let status = try? Folder.current.openFile("/proc/self/status")
  _ = text.withUnsafeMutableBytes { try? status?.read(into: $0, at: 0) }
  let line = String(decoding: text, as: UTF8.self).split(separator: "\n").first { $0.hasPrefix("Umask:") }
  return line.flatMap { UInt16($0.suffix(4), radix: 8) } ?? 0o077
}

extension BytePath {
  /// The absolute path, with links, `.` and `..` resolved.
  package func resolved() throws(SystemError) -> BytePath {
    var text = [UInt8](repeating: 0, count: Int(PATH_MAX))
    try fileCall("realpath", self) { realpath($0, &text) == nil ? -1 : 0 }
    return BytePath(text.prefix { $0 != 0 })
  }
}
