/// A file's POSIX ACL. With one, the group's bits in the mode are only a mask over its entries.
package struct AccessList {
  package static let attribute: BytePath = "system.posix_acl_access"
  /// What a folder hands down to the files that are made in it.
  package static let defaultAttribute: BytePath = "system.posix_acl_default"

  /// Whom an entry is for, in the order that the kernel demands.
  package enum Tag: UInt8, Sendable {
    case owner = 1
    case namedUser = 2
    case owningGroup = 4
    case namedGroup = 8
    case mask = 16
    case others = 32

    /// What kind of account an entry with this tag names, if any.
    package var account: Account? { self == .namedUser ? .user : self == .namedGroup ? .group : nil }
  }

  package struct Entry {
    package let tag: Tag
    package let rights: UInt8
    /// All ones unless the tag names an account.
    package let id: UInt32

    package init(tag: Tag, rights: UInt8, id: UInt32 = .max) {
      (self.tag, self.rights, self.id) = (tag, rights, id)
    }
  }

  package let entries: [Entry]

  package init(_ entries: [Entry]) {
    self.entries = entries.sorted { ($0.tag.rawValue, $0.id) < ($1.tag.rawValue, $1.id) }
  }

  /// Reads an attribute's value: a version of four bytes, then for each entry a tag and rights of two, and an ID
  /// of four, all little-endian.
  package init(value bytes: [UInt8]) {
    entries = stride(from: 4, through: bytes.count - 8, by: 8).compactMap { start in
      let id = bytes[start + 4..<start + 8].reversed().reduce(UInt32(0)) { $0 << 8 | UInt32($1) }
      return Tag(rawValue: bytes[start]).map { Entry(tag: $0, rights: bytes[start + 2], id: id) }
    }
  }

  /// Nil when the file has none. It blocks.
  package init?(of path: BytePath) throws {
    let bytes = try path.attribute(Self.attribute)
    guard !bytes.isEmpty else { return nil }
    self.init(value: bytes)
  }

  /// The list as an attribute's value.
  package var value: [UInt8] {
    entries.reduce(into: [2, 0, 0, 0]) { bytes, entry in
      bytes += [entry.tag.rawValue, 0, entry.rights, 0]
      withUnsafeBytes(of: entry.id.littleEndian) { bytes += $0 }
    }
  }

  /// The plain permissions that give nobody more than the list does.
  ///
  /// Without the list, a named user counts as the group or as others, and a named group as others.
  package func narrowing(_ permissions: UInt16) -> UInt16 {
    let mask = permissions >> 3 & 7
    var (group, others) = (mask, permissions & 7)
    for entry in entries {
      if entry.tag == .owningGroup || entry.tag == .namedUser { group &= UInt16(entry.rights) }
      if entry.tag.account != nil { others &= UInt16(entry.rights) & mask }
    }
    return permissions & 0o700 | group << 3 | others
  }
}
