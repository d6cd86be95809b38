package import NearbySystem

/// The attributes that travel with a file, link or folder.
package struct Attributes: Hashable, Sendable {
  /// Read, write and execute bits only. The receiver's umask applies.
  package let permissions: UInt16
  /// Nil leaves the time of arrival.
  package let modified: Timestamp?
  /// Only in an archive or a move. Their mode counts in place of the permissions.
  package var traits: Traits?

  package init(permissions: UInt16, modified: Timestamp?) {
    self.permissions = permissions & 0o777
    self.modified = modified
  }
}

/// One file, link or folder of a transfer. Entries come depth first.
///
/// An entry has a name and a depth, not a path: its folder is the last folder entry one level up. So no
/// entry can lie behind a link, or anywhere but in a folder that was itself announced.
package struct Entry: Hashable, Sendable {
  package enum Kind: Hashable, Sendable {
    /// A nil size is a stream's.
    case file(size: UInt64?)
    case folder
    case link(target: BytePath)
    /// Something that the sender meant to send and cannot read.
    case unavailable(reason: String)
  }

  /// Its place in the offer, from 0.
  package var index: Int
  /// 0 at the top level.
  package var depth: Int
  package var name: FileName
  package var kind: Kind
  package var attributes: Attributes
  /// Of a folder in a mirror: the entries in it are all that the sender has there, so what else it holds is extra.
  /// The top level is never listed whole. To mirror onto a folder, send one of that name.
  package var isListedWhole: Bool = false
  /// Of a folder in a watch's pass that is not listed whole: the names that the sender has lost or replaced there. In
  /// a mirror, those that are not among its entries are extra.
  package var lostNames: [FileName]?
  /// Of a folder whose files the receiver has said that it holds: their indices. They get no entries.
  package var heldFiles: [Range<Int>] = []
  /// Of an entry that is unavailable: it is a folder whose disk or link target has gone.
  package var isAway: Bool = false
  /// In an archive or a move, of a file with several names: the index of the entry that has the first.
  package var firstName: Int?

  /// Of a file in an update or mirror, where the sender's file system keeps them from one run to the next.
  package var inode: UInt64?
  /// Its ctime in nanoseconds, unless that is too recent to prove anything.
  package var changed: UInt64?

  package init(index: Int, depth: Int, name: FileName, kind: Kind, attributes: Attributes) {
    (self.index, self.depth, self.name, self.kind, self.attributes) = (index, depth, name, kind, attributes)
  }

  /// The bytes that the entry adds to the offer's size.
  package var size: UInt64 { if case .file(let size?) = kind { size } else { 0 } }

  /// The entry with as much of its traits and links as a receiver that honours `features` takes.
  package func limited(to features: Offer.Features) -> Entry {
    guard attributes.traits != nil, !features.contains(.archive) else { return self }
    var entry = self
    let isMove = features.contains(.move)
    (entry.attributes.traits, entry.firstName) =
      isMove ? (attributes.traits?.attributesAlone, firstName) : (nil, nil)
    return entry
  }

  package var isFile: Bool { if case .file = kind { true } else { false } }
}

extension Entry {
  private enum Field: UInt64 {
    case index = 1
    case depth = 2
    case name = 3
    case size = 4
    case stream = 5
    case folder = 6
    case link = 7
    case unavailable = 8
    case permissions = 9
    case seconds = 10
    case nanoseconds = 11
    case listedWhole = 12
    case inode = 13
    case changed = 14
    case traits = 16
    case firstName = 17
    case listedInPart = 18
    case lostName = 19
    case away = 20
    case heldFiles = 40
  }

  package func write(to writer: inout ByteWriter) {
    writer.field(Field.index, number: index)
    writer.field(Field.depth, number: depth)
    writer.field(Field.name, name.bytes)
    switch kind {
    case .file(let size?): writer.field(Field.size, number: size)
    case .file(nil): writer.field(Field.stream, [])
    case .folder: writer.field(Field.folder, [])
    case .link(let target): writer.field(Field.link, target.bytes)
    case .unavailable(let reason): writer.field(Field.unavailable, text: reason)
    }
    writer.field(Field.permissions, number: attributes.permissions)
    if isListedWhole { writer.field(Field.listedWhole, []) }
    if let lostNames {
      writer.field(Field.listedInPart, [])
      for name in lostNames { writer.field(Field.lostName, name.bytes) }
    }
    if !heldFiles.isEmpty {
      writer.field(Field.heldFiles, ByteWriter { $0.runs(heldFiles, after: index) }.bytes)
    }
    if isAway { writer.field(Field.away, []) }
    if let inode { writer.field(Field.inode, number: inode) }
    if let changed { writer.field(Field.changed, number: changed) }
    if let traits = attributes.traits { writer.field(Field.traits, traits.wireForm) }
    if let firstName { writer.field(Field.firstName, number: firstName) }
    guard let modified = attributes.modified else { return }
    writer.field(Field.seconds, number: UInt64(bitPattern: modified.seconds))
    writer.field(Field.nanoseconds, number: modified.nanoseconds)
  }

  package init(from reader: inout ByteReader) throws {
    var (index, depth, nanoseconds) = (0, 0, 0)
    var name: FileName?
    var kind = Kind.unavailable(reason: "only a newer version can receive this kind of entry")
    var permissions: UInt16?
    var seconds: Int64?
    var (isListedWhole, isListedInPart, isAway) = (false, false, false)
    var lostNames: [FileName] = []
    var heldFiles: [UInt8]?
    var (inode, changed): (UInt64?, UInt64?) = (nil, nil)
    var (traits, firstName): ([UInt8]?, Int?) = (nil, nil)
    try reader.fields { (field: Field, value) in
      switch field {
      case .index: index = try value.index()
      case .depth: depth = try value.count(upTo: FileLimits.pathDepth - 1)
      case .name: name = try value.fileName()
      case .size: kind = .file(size: try value.size())
      case .stream: kind = .file(size: nil)
      case .folder: kind = .folder
      case .link:
        guard (1...FileLimits.linkTargetBytes).contains(value.rest.count), !value.rest.contains(0) else {
          throw MalformedData("a link's target is empty, too long or holds a NUL")
        }
        kind = .link(target: BytePath(value.rest))
      case .unavailable: kind = .unavailable(reason: value.reason)
      case .permissions: permissions = UInt16(truncatingIfNeeded: try value.varint())
      case .traits: traits = value.bytes
      case .firstName: firstName = try value.index()
      case .seconds: seconds = Int64(bitPattern: try value.varint())
      case .nanoseconds: nanoseconds = try value.count(upTo: 999_999_999)
      case .inode: inode = try value.varint()
      case .changed: changed = try value.varint()
      case .listedWhole: isListedWhole = true
      case .listedInPart: isListedInPart = true
      case .lostName:
        guard lostNames.count < FileLimits.lostNames else {
          throw MalformedData("a folder has lost too many names")
        }
        lostNames.append(try value.fileName())
      case .away: isAway = true
      case .heldFiles: heldFiles = value.bytes
      }
    }
    guard let name else { throw MalformedData("an entry has no name") }
    let attributes = Attributes(
      permissions: permissions ?? (kind == .folder ? 0o777 : 0o666),
      modified: seconds.map { Timestamp(seconds: $0, nanoseconds: UInt32(nanoseconds)) })
    self.init(index: index, depth: depth, name: name, kind: kind, attributes: attributes)
    (self.inode, self.changed) = (inode, changed)
    self.attributes.traits = try traits.map { try Traits(decoding: $0, isFolder: kind == .folder) }
    self.firstName = firstName
    self.isListedWhole = isListedWhole && kind == .folder
    if isListedInPart, !isListedWhole, kind == .folder { self.lostNames = lostNames }
    if case .unavailable = kind { self.isAway = isAway }
    if let heldFiles, kind == .folder {
      self.heldFiles = try ByteReader.reading(heldFiles) { try $0.runs(after: index) }
    }
  }
}

// A run of indices is its distance from the end of the last, and its length.
extension ByteWriter {
  fileprivate mutating func runs(_ runs: [Range<Int>], after index: Int) {
    var position = index + 1
    for run in runs {
      varint(UInt64(run.lowerBound - position))
      varint(UInt64(run.count))
      position = run.upperBound
    }
  }
}

extension ByteReader {
  fileprivate mutating func runs(after index: Int) throws -> [Range<Int>] {
    var runs: [Range<Int>] = []
    while !isAtEnd {
      let start = (runs.last?.upperBound ?? index + 1) + (try self.index())
      let end = start + (try count(upTo: FileLimits.heldRunFiles))
      guard start < end, end <= FileLimits.entries, runs.count < FileLimits.heldRuns else {
        throw MalformedData("a run of files is empty, too far on or one too many")
      }
      runs.append(start..<end)
    }
    return runs
  }
}
