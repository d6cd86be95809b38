package import NearbyFiles
package import NearbySystem

/// The entries of a source, depth first, in about 70 bytes each.
package struct Manifest: Sendable {
  /// What is kept for every entry. The rarer facts are in `details`.
  package struct Record {
    package enum Kind: UInt8 { case file, folder, other }

    package var size: UInt64 = 0
    var modified: Timestamp = Timestamp(seconds: 0)
    var changed: UInt64 = 0
    var inode: UInt64 = 0
    var nameStart: Int = 0
    /// The index of its folder, or -1.
    var parent: Int32 = -1
    var permissions: UInt16 = 0
    var nameLength: UInt8 = 0
    package var depth: UInt8 = 0
    package var kind: Kind = .other
    /// It was reached through a link, which opening it has to follow again.
    var isFollowed: Bool = false
    /// Of a folder: only some of what it holds is listed, so a mirror removes only its `lostNames`.
    package var isPartial: Bool = false

    /// Of a file: its ACL has not been looked at, and until then it is its owner's alone.
    var awaitsNarrowing: Bool = false
    /// Of a file: its place in `devices`, or `UInt8.max` past their limit.
    var device: UInt8 = .max

    var isListedWhole: Bool { kind == .folder && !isPartial }

    /// As `FileStatus.fingerprint`.
    package var fingerprint: UInt64 {
      FileStatus.fingerprint(inode: inode, changed: kind == .folder ? 0 : changed)
    }

    mutating func take(_ status: FileStatus) {
      (size, modified, permissions) = (status.size, status.modified, status.permissions)
      (changed, inode) = (status.changed.wrappingNanoseconds, status.identity.inode)
    }

    /// Whether `status` is of the file that was walked, as it then was.
    func matches(_ status: FileStatus) -> Bool {
      status.size == size && status.modified == modified && status.changed.wrappingNanoseconds == changed
    }
  }

  enum Detail {
    case link(BytePath)
    case unavailable(String)
    /// A folder whose disk or link target has gone.
    case away(String)
    case content(any Content, size: UInt64?, Attributes)
  }

  package private(set) var records: [Record] = []
  private(set) var details: [Int: Detail] = [:]
  /// Where the top-level entries lie on this machine, and any others that do not lie in their folders.
  package var origins: [Int: BytePath] = [:]
  /// Where those entries lie that have been merged into another folder of their folder's name.
  var detours: [Int: BytePath] = [:]
  /// For the folders that are listed in part, the names that have been removed or replaced there.
  private(set) var lostNames: [Int: [FileName]] = [:]
  /// Whether it is a pass of a watch.
  var isWatched: Bool = false
  /// Whether its folders hold more than they seem to, so that nothing may be removed from their copies.
  var lacksLargeFiles: Bool = false
  /// Nil unless the source is an archive or a move.
  private(set) var archive: ArchiveListing?
  /// Whether some file has more than one name, here or elsewhere.
  private(set) var hasLinkedFiles: Bool = false
  /// When the listing began, which is before any entry was looked at.
  let began: Timestamp = .now
  /// Whether it is of a share: no link is on the way to an origin, and only the files that were walked may be read.
  var isConfined: Bool = false
  /// Of a share: lists what is at one of its paths now, under all the share's checks.
  var listAgain: (@Sendable (RelativePath) async throws -> Manifest)?
  /// Of a watch or a share whose rules come from files.
  var lateExclusions: LateExclusions?
  /// The names and counts of an offer of these entries.
  package private(set) var totals: Offer = Offer()
  /// The first devices on which files lie, with the first file on each.
  private(set) var devices: [(number: UInt64, file: Int)] = []
  private var names: [UInt8] = []
  /// The sum of the sizes that are known, and how many are not.
  private var sizes: (known: UInt64, unknownCount: Int) = (0, 0)

  init(features: Offer.Features = []) {
    totals.byteCount = 0
    if !features.isEmpty { (archive, totals.features) = (ArchiveListing(), features) }
  }

  package var indices: Range<Int> { records.indices }

  /// Whether there are entries, and none of them can be sent.
  package var hasOnlyFailures: Bool {
    !records.isEmpty
      && indices.allSatisfy { if case .unavailable = entry(at: $0).kind { true } else { false } }
  }

  package func entry(at index: Int) -> Entry { entry(at: index, as: records[index]) }

  /// The entry by a look at it that may be later than the listing.
  func entry(at index: Int, as record: Record) -> Entry {
    var attributes = Attributes(
      permissions: record.permissions & (record.awaitsNarrowing ? 0o700 : 0o777), modified: record.modified)
    var kind: Entry.Kind = record.kind == .folder ? .folder : .file(size: record.size)
    switch record.kind == .other ? details[index] : nil {
    case .link(let target): kind = .link(target: target)
    case .unavailable(let reason), .away(let reason): kind = .unavailable(reason: reason)
    case .content(_, let size, let own): (kind, attributes) = (.file(size: size), own)
    case nil: break
    }
    var entry = Entry(
      index: index, depth: Int(record.depth), name: name(at: index), kind: kind, attributes: attributes)
    if record.kind == .other, case .away = details[index] { entry.isAway = true }
    if record.kind != .other { archive?.complete(&entry) }
    return entry
  }

  /// Whether later entries are hard links to this one.
  package func hasFurtherNames(_ index: Int) -> Bool { archive?.firstNames[index] == index }

  /// Whether other entries are names of the same file.
  func isHardLinked(_ index: Int) -> Bool { archive?.firstNames[index] != nil }

  package func path(at index: Int) -> RelativePath { RelativePath(components: lineage(of: index).map(name)) }

  /// Where an entry lies on this machine.
  func location(of index: Int) -> BytePath {
    let lineage = lineage(of: index)
    return lineage.dropFirst().reduce(origins[lineage[0]] ?? "") {
      detours[$1] ?? $0.appending(name(at: $1).raw)
    }
  }

  package func name(at index: Int) -> FileName { withName(at: index) { FileName(checked: Array($0)) } }

  /// Lends an entry's name.
  package func withName<Value>(at index: Int, _ body: (UnsafeRawBufferPointer) -> Value) -> Value {
    let (start, length) = (records[index].nameStart, Int(records[index].nameLength))
    return names.withUnsafeBytes { body($0.part(from: start, upTo: length)) }
  }

  /// The indices from the top level down to `index`.
  package func lineage(of index: Int) -> [Int] {
    var lineage = [Int](repeating: index, count: Int(records[index].depth) + 1)
    for level in lineage.indices.dropLast().reversed() {
      lineage[level] = Int(records[lineage[level + 1]].parent)
    }
    return lineage
  }

  /// Adds an entry and returns its index. Without a detail, `status` is a file's or a folder's.
  @discardableResult
  mutating func append(
    _ name: FileName, in parent: Int?, status: FileStatus?,
    detail: Detail? = nil, isFollowed: Bool = false
  ) throws -> Int {
    guard records.count < FileLimits.entries else {
      throw NearbyError(
        .limitExceeded, "there are more than \(FileLimits.entries) files; send them in parts")
    }
    var record = Record(nameStart: names.count, nameLength: UInt8(name.bytes.count), isFollowed: isFollowed)
    if let parent { (record.parent, record.depth) = (Int32(parent), records[parent].depth + 1) }
    if let status {
      record.take(status)
      if status.kind == .file, status.nameCount > 1 { hasLinkedFiles = true }
      if detail == nil { record.kind = status.kind == .folder ? .folder : .file }
      if record.kind == .file { record.device = place(ofDevice: status.identity.device) }
    }
    names += name.bytes
    records.append(record)
    if let detail { details[records.count - 1] = detail }
    try count(record, named: name, detail: detail, dataSize: status?.dataSize ?? 0)
    return records.count - 1
  }

  /// Has what an archive keeps looked up for a file or folder that was just added. It blocks.
  mutating func addToArchive(_ index: Int, at path: BytePath, status: FileStatus) {
    // A further name needs no room. It counts in the size, since a receiver without hard links asks for its bytes.
    if archive?.add(index, at: path, status: status) == true { totals.dataByteCount -= status.dataSize }
  }

  mutating func markPartial(at index: Int, lost: [FileName]) {
    records[index].isPartial = true
    if !lost.isEmpty { lostNames[index] = lost }
  }

  mutating func setPermissions(_ permissions: UInt16, at index: Int) {
    records[index].permissions = permissions
  }

  /// No list can take anything from what is its owner's alone.
  mutating func putOffNarrowing(at index: Int) {
    records[index].awaitsNarrowing = records[index].permissions & 0o077 != 0
  }

  /// Gives other bytes to an entry that is not on the disk.
  mutating func replaceContent(at index: Int, with content: any Content, size: UInt64?) throws {
    guard case .content(_, let oldSize, let attributes) = details[index] else { return }
    if let oldSize { sizes.known -= oldSize } else { sizes.unknownCount -= 1 }
    totals.dataByteCount -= oldSize ?? 0
    details[index] = .content(content, size: size, attributes)
    try add(size: size, dataSize: size ?? 0)
  }

  private mutating func place(ofDevice number: UInt64) -> UInt8 {
    if let place = devices.lastIndex(where: { $0.number == number }) { return UInt8(place) }
    guard devices.count < UInt8.max else { return .max }
    devices.append((number, records.count))
    return UInt8(devices.count - 1)
  }

  private mutating func count(_ record: Record, named name: FileName, detail: Detail?, dataSize: UInt64)
    throws
  {
    if record.depth == 0 {
      if totals.names.count < FileLimits.offeredNames {
        totals.names.append(name)
      } else {
        totals.otherNameCount += 1
      }
    }
    if record.kind == .folder { totals.folderCount += 1 } else { totals.fileCount += 1 }
    if record.kind == .file { try add(size: record.size, dataSize: dataSize) }
    guard case .content(let content, let size, _) = detail else { return }
    if !content.isRepeatable { totals.isResumable = false }
    try add(size: size, dataSize: size ?? 0)
  }

  private mutating func add(size: UInt64?, dataSize: UInt64) throws {
    guard size ?? 0 <= FileLimits.bytes - sizes.known else {
      throw NearbyError(.limitExceeded, "the files are larger than 4 EiB together; send them in parts")
    }
    if let size { sizes.known += size } else { sizes.unknownCount += 1 }
    totals.byteCount = sizes.unknownCount == 0 ? sizes.known : nil
    totals.dataByteCount += dataSize
  }
}
