package import NearbySystem

/// What an archive or a move keeps of a file or folder, besides its contents and its time.
package struct Traits: Hashable, Sendable {
  /// An entry of an ACL, which names its user or group, since IDs mean nothing on another machine.
  package struct Grant: Hashable, Sendable {
    package let tag: AccessList.Tag
    package let rights: UInt8
    /// Empty for an account that has no name, and where the tag names none.
    package let name: BytePath

    package init(tag: AccessList.Tag, rights: UInt8, name: BytePath) {
      (self.tag, self.rights, self.name) = (tag, rights, name)
    }
  }

  package static let userPrefix: [UInt8] = Array("user.".utf8)

  /// The whole mode, but for a file's set-ID bits. With an ACL, the group's bits are its mask. Nil in a move that is no
  /// archive, which has only attributes.
  package private(set) var mode: UInt16?
  /// The `user.*` attributes.
  package var attributes: [BytePath: [UInt8]] = [:]
  package var accessList: [Grant] = []
  package var defaultList: [Grant] = []

  package init(mode: UInt16?, isFolder: Bool) { self.mode = mode.map { $0 & (isFolder ? 0o7777 : 0o1777) } }

  /// What a move carries of them, if anything.
  package var attributesAlone: Traits? {
    var traits = Traits(mode: nil, isFolder: false)
    traits.attributes = attributes
    return attributes.isEmpty ? nil : traits
  }

  /// About the memory that the attributes and lists take.
  package var byteCount: Int {
    let overhead = 64
    return attributes.reduce(0) { $0 + $1.key.bytes.count + $1.value.count + overhead }
      + (accessList + defaultList).reduce(0) { $0 + $1.name.bytes.count + overhead }
  }
}

extension Traits {
  private enum Field: UInt64 {
    case mode = 1
    case attribute = 2
    case accessGrant = 3
    case defaultGrant = 4
  }

  package var wireForm: [UInt8] {
    ByteWriter { writer in
      if let mode { writer.field(Field.mode, number: mode) }
      for (name, value) in attributes.sorted(by: { $0.key < $1.key }) {
        writer.field(Field.attribute, name.bytes + [0] + value)
      }
      for (field, list) in [(Field.accessGrant, accessList), (.defaultGrant, defaultList)] {
        for grant in list { writer.field(field, [grant.tag.rawValue, grant.rights] + grant.name.bytes) }
      }
    }.bytes
  }

  init(decoding bytes: [UInt8], isFolder: Bool) throws {
    guard bytes.count <= FileLimits.entryTraitBytes else {
      throw MalformedData("an entry has too many traits")
    }
    var mode: UInt16?
    var (attributes, access, defaults): ([BytePath: [UInt8]], [Grant], [Grant]) = ([:], [], [])
    try ByteReader.reading(bytes) { reader in
      try reader.fields { (field: Field, value) in
        switch field {
        case .mode: mode = UInt16(truncatingIfNeeded: try value.varint())
        case .attribute:
          let pair = value.bytes
          guard pair.starts(with: Self.userPrefix), let end = pair.firstIndex(of: 0) else {
            throw MalformedData("an attribute is not a user's")
          }
          attributes[BytePath(pair[..<end])] = Array(pair[(end + 1)...])
        case .accessGrant: access.append(try Self.grant(from: &value))
        case .defaultGrant: defaults.append(try Self.grant(from: &value))
        }
      }
    }
    guard mode != nil || (access.isEmpty && defaults.isEmpty) else {
      throw MalformedData("an ACL has no mode")
    }
    self.init(mode: mode, isFolder: isFolder)
    (self.attributes, accessList, defaultList) = (attributes, access, isFolder ? defaults : [])
  }

  private static func grant(from value: inout ByteReader) throws -> Grant {
    guard let tag = AccessList.Tag(rawValue: try value.byte()) else {
      throw MalformedData("an ACL has an unknown tag")
    }
    let rights = try value.byte() & 7
    guard value.rest.count <= FileLimits.nameBytes else {
      throw MalformedData("an ACL has too long a name")
    }
    return Grant(tag: tag, rights: rights, name: BytePath(value.rest))
  }
}
