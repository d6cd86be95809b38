import CLinux
import Glibc

/// What a folder does to the things that are made in it.
extension Folder {
  /// What a new file takes from its folder. A rename changes none of it.
  package struct Inheritance: Hashable, Sendable {
    package let device: UInt64
    package let mount: UInt64
    /// The folder's group, if it is set-group-ID.
    let group: UInt32?
    /// As the kernel gives it: a version, then a tag, permissions and an ID for each entry.
    let defaultACL: [UInt8]

    /// The permission bits that the default ACL withholds, in place of the umask. Nil without one.
    package var withheldPermissions: UInt16? {
      let (owner, group, mask, others): (UInt8, UInt8, UInt8, UInt8) = (0x01, 0x04, 0x10, 0x20)
      func bits(_ tag: UInt8) -> UInt16? {
        stride(from: 4, to: defaultACL.count - 7, by: 8).first { defaultACL[$0] == tag }
          .map { UInt16(defaultACL[$0 + 2] & 7) }
      }
      guard let user = bits(owner), let group = bits(mask) ?? bits(group), let rest = bits(others) else {
        return nil
      }
      return 0o777 & ~(user << 6 | group << 3 | rest)
    }
  }

  package func inheritance() throws(SystemError) -> Inheritance {
    var facts = stat()
    try fileCall("fstat") { fstat(descriptor.raw, &facts) }
    var acl = [UInt8](repeating: 0, count: max(0, clinux_default_acl(descriptor.raw, nil, 0)))
    if !acl.isEmpty, clinux_default_acl(descriptor.raw, &acl, acl.count) != acl.count { acl = [] }
    return Inheritance(
      device: UInt64(facts.st_dev), mount: clinux_mount_id(descriptor.raw),
      group: facts.st_mode & S_ISGID == 0 ? nil : facts.st_gid, defaultACL: acl)
  }

  /// Whether a name here is known to find only what was made under the same bytes. FAT, NTFS, SMB and others
  /// may ignore letter case, Unicode form or a final dot, or give a file a second, short name.
  package var keepsNamesApart: Bool {
    let type = clinux_file_system_type(descriptor.raw)
    return WholeFlush(fileSystemType: type) != .unknown && type != WholeFlush.zfs
      && !clinux_folds_case(descriptor.raw)
  }

  /// Opens a folder in which to make things. A drop box, which may not be read, is opened all the same; it
  /// cannot be listed, flushed or given attributes.
  package func enterFolder(_ name: BytePath, followingLink: Bool = false) throws -> Folder {
    if let folder = try ignoring(.accessDenied, from: { try openFolder(name, followingLink: followingLink) })
    {
      return folder
    }
    let flags = O_DIRECTORY | O_CLOEXEC | (followingLink ? 0 : O_NOFOLLOW)
    let number = try fileCall("openat", name) { clinux_open_unlisted(descriptor.raw, $0, flags) }
    return Folder(descriptor: Descriptor(owning: number))
  }

  package var canBeListed: Bool { faccessat(descriptor.raw, ".", R_OK, AT_EACCESS) == 0 }
}

extension File {
  /// Whether its file system lets it grow to `size`, as far as the kernel can tell without writing.
  package func canGrow(to size: UInt64) -> Bool {
    lseek(descriptor.raw, off_t(clamping: size), SEEK_SET) >= 0 || errno != EINVAL
  }

  /// The size past which this process may not write: `ulimit -f`.
  package static var sizeLimit: UInt64 {
    var limit = rlimit()
    return getrlimit(__rlimit_resource_t(RLIMIT_FSIZE.rawValue), &limit) == 0 ? UInt64(limit.rlim_cur) : .max
  }
}
