import CLinux

/// A file's POSIX ACL. With one, the group's bits in the mode are only a mask over its entries.
package struct AccessList {
  package static let attribute: BytePath = "system.posix_acl_access"
  /// What a folder hands down to the files that are made in it.
  package static let defaultAttribute: BytePath = "system.posix_acl_default"

  private enum Tag: UInt8 {
    case namedUser = 2
    case owningGroup = 4
    case namedGroup = 8
  }

  private let entries: [(tag: Tag?, rights: UInt16)]

  /// Nil when the file has none. It blocks.
  package init?(of path: BytePath) throws {
    let bytes = try Self.attribute.withCString { name in
      Result { try path.attributeBytes("getxattr") { getxattr($0, name, $1, $2) } }
    }.get()
    guard !bytes.isEmpty else { return nil }
    // After a version of four bytes, each entry is a tag and rights of two, and an ID of four.
    entries = stride(from: 4, through: bytes.count - 8, by: 8).map {
      (Tag(rawValue: bytes[$0]), UInt16(bytes[$0 + 2]))
    }
  }

  /// The plain permissions that give nobody more than the list does.
  ///
  /// Without the list, a named user counts as the group or as others, and a named group as others.
  package func narrowing(_ permissions: UInt16) -> UInt16 {
    let mask = permissions >> 3 & 7
    var (group, others) = (mask, permissions & 7)
    for (tag, rights) in entries {
      if tag == .owningGroup || tag == .namedUser { group &= rights }
      if tag == .namedUser || tag == .namedGroup { others &= rights & mask }
    }
    return permissions & 0o700 | group << 3 | others
  }
}

extension BytePath {
  /// The names of the extended attributes of what the path leads to. It blocks.
  package func attributeNames() throws -> [BytePath] {
    try attributeBytes("listxattr") { listxattr($0, $1, $2) }.split(separator: 0).map(BytePath.init)
  }

  /// Runs a call that tells the size of its answer when it gets no room. Most files need only that.
  fileprivate func attributeBytes(
    _ call: String, _ body: (UnsafePointer<CChar>, UnsafeMutablePointer<CChar>?, Int) -> Int
  ) throws -> [UInt8] {
    let size = try ignoring(.noData, .unsupported) { try fileCall(call, self) { body($0, nil, 0) } }
    guard let size, size > 0 else { return [] }
    var bytes = [CChar](repeating: 0, count: size)
    let count = try fileCall(call, self) { body($0, &bytes, size) }
    return bytes[..<count].map(UInt8.init(bitPattern:))
  }
}
