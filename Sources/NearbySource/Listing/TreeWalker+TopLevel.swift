import NearbyFiles
import NearbySystem

/// Turns the user's items into the top-level entries.
extension TreeWalker {
  private enum TopEntry {
    case item(Source.Item.Kind)
    case away(BytePath, reason: String)
    /// A name in a folder whose contents are sent without it. With several holders, it is a folder in each.
    case child(FileName, of: [Holder])
  }

  private typealias Named = (name: FileName, entry: TopEntry)

  /// A folder whose contents are sent without it, or one in there that is merged with others of its name.
  private final class Holder {
    let tree: Source.Tree
    let outer: Holder?
    let status: FileStatus
    let folder: WalkedFolder

    init(_ folder: WalkedFolder, status: FileStatus, of tree: Source.Tree, in outer: Holder?) {
      (self.folder, self.status, self.tree, self.outer) = (folder, status, tree, outer)
    }

    var lineage: [Holder] { (outer?.lineage ?? []) + [self] }
    var selection: Selection { outer?.selection[folder.name] ?? tree.selection }
  }

  /// Adds the items, after checking that all their paths exist.
  mutating func addTopLevel(_ items: [Source.Item]) throws {
    var (named, entered): ([Named], Holder?) = ([], nil)
    var seenPaths: Set<[BytePath]> = []
    for item in items {
      switch item.kind {
      case .tree(let tree):
        let path = tree.path
        guard seenPaths.insert([path.isAbsolute ? "/" : ""] + path.components).inserted else { break }
        if let reason = disks?.absence(at: path) {
          named.append((try tree.name ?? Self.name(of: path), .away(path, reason: reason)))
          break
        }
        let (name, status) = try Self.find(path)
        if let cause = try filter.exclusion(ofTopLevel: path, named: name, isFolder: status.kind == .folder) {
          notices.append(
            "'\(path)' is left out: \(cause == .git ? "git ignores it" : "a pattern excludes it")")
          omit(path, isFolder: status.kind == .folder, isNamed: true, for: cause)
        } else if tree.isSpread, status.kind == .folder {
          named += try spread(path, named: name, status: status, of: tree, in: nil, from: &entered).entries
          try move(&entered, to: nil)
        } else {
          let pipe = status.kind == .pipe ? Source.Item.pipe(at: LocalPath(raw: path), named: name) : nil
          named.append((tree.name ?? name, .item((pipe ?? item).kind)))
        }
      case .content(_, let name, _, _): named.append((name, .item(item.kind)))
      case .text: break
      }
    }
    if options.onLongListing != nil { untoldNames = named.map(\.name) }
    try add(named, in: nil, from: &entered)
    try move(&entered, to: nil)
  }

  /// Adds the entries of the top level, or of a merged folder, which lies where its first holder does.
  private mutating func add(
    _ named: [Named], in parent: (index: Int, holder: Holder)?, from entered: inout Holder?
  )
    throws
  {
    let entries = distinguish(merge(named))
    for name in FileName.inSendingOrder(Array(entries.keys)) {
      let index = manifest.records.count
      var origin: BytePath?
      switch entries[name] {
      case .item(.tree(let tree)):
        try move(&entered, to: nil)
        (origin, current) = (tree.path, tree)
        try visit(tree.path, in: .current, as: name, parent: nil, choosing: tree.selection)
      case .away(let path, let reason):
        try add(name, in: nil, at: path, awayFor: reason)
      case .child(let child, let holders):
        let first = holders[0]
        if first !== parent?.holder { origin = first.folder.location.appending(child.raw) }
        if holders.count > 1 {
          try add(merged: child, of: holders, as: name, in: parent?.index, from: &entered)
        } else {
          try move(&entered, to: first)
          try visit(
            child.raw, in: first.folder.handle, as: name, parent: parent?.index,
            choosing: first.selection[child])
        }
      case .item(.content(let content, _, let size, let attributes)):
        try manifest.append(name, in: nil, status: nil, detail: .content(content, size: size, attributes))
      case .item(.text), nil: break
      }
      guard index < manifest.records.count else { continue }
      if parent == nil { manifest.origins[index] = origin } else { manifest.detours[index] = origin }
    }
  }

  private mutating func add(
    merged child: FileName, of holders: [Holder], as name: FileName, in parent: Int?,
    from entered: inout Holder?
  ) throws {
    let parts = try holders.map { outer in
      let status = try Self.find(outer.folder.location.appending(child.raw)).status
      return try spread(child.raw, named: child, status: status, of: outer.tree, in: outer, from: &entered)
    }
    let first = parts[0].holder
    let index = try append(
      name, at: first.folder.location, in: parent, status: first.status, isFollowed: false)
    try add(parts.flatMap(\.entries), in: (index, first), from: &entered)
  }

  /// Makes `holder` the current folder.
  private mutating func move(_ entered: inout Holder?, to holder: Holder?) throws {
    guard entered !== holder else { return }
    let (old, new) = (entered?.lineage ?? [], holder?.lineage ?? [])
    let shared = zip(old, new).prefix { $0 === $1 }.count
    for _ in old.dropFirst(shared) { leave() }
    for step in new.dropFirst(shared) { try enter(step.folder, status: step.status) }
    (entered, current) = (holder, holder?.tree ?? current)
  }

  /// Enters a folder whose contents go to the top level, or are merged, and returns those that are to be sent.
  private mutating func spread(
    _ location: BytePath, named name: FileName, status: FileStatus, of tree: Source.Tree, in outer: Holder?,
    from entered: inout Holder?
  ) throws -> (holder: Holder, entries: [Named]) {
    do {
      try move(&entered, to: outer)
      current = tree
      let folder = try open(
        location, in: outer?.folder.handle ?? .current, named: name, status: status, isFollowed: false,
        choosing: outer?.selection[name] ?? tree.selection)
      let holder = Holder(folder, status: status, of: tree, in: outer)
      try move(&entered, to: holder)
      let names = try children(of: folder, choosing: holder.selection).names.filter { name in
        let isFolder =
          (try? folder.handle.status(of: name.raw, followingLink: options.followsLinks))?.kind == .folder
        guard let cause = try filter.exclusion(of: name, isFolder: isFolder) else { return true }
        omit(name.raw, isFolder: isFolder, isNamed: tree.absence == .fails && isListed(name), for: cause)
        return false
      }
      return (holder, names.map { ($0, .child($0, of: [holder])) })
    } catch let error as SystemError {
      let path = outer?.folder.location.appending(location) ?? location
      throw NearbyError(.unreadableSource, "cannot list '\(path)': \(error)", cause: error)
    }
  }

  /// Joins the folders of one name, and drops the later of equal files, as sending one holder after the other would.
  private mutating func merge(_ named: [Named]) -> [Named] {
    var (merged, places): ([Named], [FileName: [Int]]) = ([], [:])
    entries: for (name, entry) in named {
      if case .child(_, let new) = entry {
        for place in places[name] ?? [] {
          guard case .child(_, let holders) = merged[place].entry else { continue }
          let pair = [holders[0].folder.handle, new[0].folder.handle]
          if new[0].lineage.count + 1 < FileLimits.pathDepth,
            pair.allSatisfy({ (try? $0.openFolder(name.raw)) != nil })
          {
            merged[place].entry = .child(name, of: holders + new)
            continue entries
          }
          guard (try? pair[0].holds(name.raw, equalToThatIn: pair[1])) == true else { continue }
          if options.isMove {
            notices.append(
              "'\(new[0].folder.location.appending(name.raw))' stays here: its equal is sent in its place")
          }
          continue entries
        }
        places[name, default: []].append(merged.count)
      }
      merged.append((name, entry))
    }
    return merged
  }

  /// What a user's path is called.
  static func name(of path: BytePath) throws -> FileName {
    let isUnnamed = [nil, ".", ".."].contains(path.lastComponent)
    return try FileName(bytes: ((isUnnamed ? try path.resolved() : path).lastComponent ?? "root").bytes)
  }

  /// The status of a user's path, and the name that it has.
  static func find(_ path: BytePath) throws -> (name: FileName, status: FileStatus) {
    do {
      guard let status = try Folder.current.status(of: path, followingLink: true) else {
        throw SystemError("fstatat", .notFound)
      }
      return (try name(of: path), status)
    } catch let error as SystemError {
      throw NearbyError(.unreadableSource, "cannot send '\(path)': \(error); check the path", cause: error)
    }
  }

  /// Numbers the later of entries that share a name.
  private mutating func distinguish(_ entries: [Named]) -> [FileName: TopEntry] {
    let wanted = Set(entries.map(\.name))
    var byName: [FileName: TopEntry] = [:]
    var lastNumbers: [FileName: Int] = [:]
    for (name, entry) in entries {
      var free = name
      while byName[free] != nil || (free != name && wanted.contains(free)) {
        lastNumbers[name, default: 1] += 1
        free = name.numbered(lastNumbers[name, default: 1])
      }
      if free != name { notices.append("another item is named '\(name)' too, so it is sent as '\(free)'") }
      byName[free] = entry
    }
    return byName
  }
}

extension Folder {
  /// Whether both have a file of the same contents under `name`, or a link to the same place.
  fileprivate func holds(_ name: BytePath, equalToThatIn other: Folder) throws -> Bool {
    guard let own = try status(of: name), let theirs = try other.status(of: name),
      (own.kind, own.size) == (theirs.kind, theirs.size)
    else { return false }
    if own.kind == .link { return try linkTarget(of: name) == other.linkTarget(of: name) }
    guard own.kind == .file else { return false }
    let (files, buffers) = (
      [try openFile(name), try other.openFile(name)],
      (0..<2).map { _ in Buffer(capacity: FileLimits.blockBytes) }
    )
    defer { withExtendedLifetime(buffers) {} }
    var position: UInt64 = 0
    while true {
      try Task.checkCancellation()
      let pieces = try zip(files, buffers).map { Array($1[0..<(try $0.read(into: $1.bytes, at: position))]) }
      guard pieces[0] == pieces[1] else { return false }
      if pieces[0].isEmpty { return true }
      position += UInt64(pieces[0].count)
    }
  }
}
