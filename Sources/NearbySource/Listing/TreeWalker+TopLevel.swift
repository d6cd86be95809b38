import NearbyFiles
import NearbySystem

/// Turns the user's items into the top-level entries.
extension TreeWalker {
  private enum TopEntry {
    case item(Source.Item.Kind)
    /// A name in a folder whose contents are sent without it.
    case child(FileName, of: Int)
  }

  private struct SpreadFolder {
    let tree: Source.Tree
    let status: FileStatus
    let folder: WalkedFolder
  }

  /// Adds the items, after checking that all their paths exist.
  mutating func addTopLevel(_ items: [Source.Item]) throws {
    var named: [(name: FileName, entry: TopEntry)] = []
    var spread: [SpreadFolder] = []
    var seenPaths: Set<[BytePath]> = []
    for item in items {
      switch item.kind {
      case .tree(let tree):
        let path = tree.path
        let (name, status) = try Self.find(path)
        guard seenPaths.insert([path.isAbsolute ? "/" : ""] + path.components).inserted else { break }
        if let cause = try filter.exclusion(ofTopLevel: path, named: name, isFolder: status.kind == .folder) {
          notices.append(
            "'\(path)' is left out: \(cause == .git ? "git ignores it" : "a pattern excludes it")")
          omit(path, isFolder: status.kind == .folder, isNamed: true, for: cause)
        } else if tree.isSpread, status.kind == .folder {
          let (folder, names) = try spreading(tree, named: name, status: status)
          named += names.map { ($0, .child($0, of: spread.count)) }
          spread.append(folder)
        } else {
          let pipe = status.kind == .pipe ? Source.Item.pipe(at: LocalPath(raw: path), named: name) : nil
          named.append((tree.name ?? name, .item((pipe ?? item).kind)))
        }
      case .content(_, let name, _, _): named.append((name, .item(item.kind)))
      case .text: break
      }
    }
    try add(distinguish(named), from: spread)
  }

  private mutating func add(_ entries: [FileName: TopEntry], from spread: [SpreadFolder]) throws {
    var entered: Int?
    for name in FileName.inSendingOrder(Array(entries.keys)) {
      let holder: Int? = if case .child(_, let holder) = entries[name] { holder } else { nil }
      if holder != entered {
        if entered != nil { leave() }
        if let holder { try enter(spread[holder].folder, status: spread[holder].status) }
        entered = holder
      }
      let index = manifest.records.count
      var origin: BytePath?
      switch entries[name] {
      case .item(.tree(let tree)):
        (origin, current) = (tree.path, tree)
        try visit(tree.path, in: .current, as: name, parent: nil, choosing: tree.selection)
      case .child(let child, let holder):
        current = spread[holder].tree
        origin = current.path.appending(child.raw)
        try visit(
          child.raw, in: spread[holder].folder.handle, as: name, parent: nil,
          choosing: current.selection[child])
      case .item(.content(let content, _, let size, let attributes)):
        try manifest.append(name, in: nil, status: nil, detail: .content(content, size: size, attributes))
      case .item(.text), nil: break
      }
      if index < manifest.records.count { manifest.origins[index] = origin }
    }
    if entered != nil { leave() }
  }

  /// Opens a folder whose contents go to the top level, and returns the names that are to be sent.
  private mutating func spreading(_ tree: Source.Tree, named name: FileName, status: FileStatus) throws
    -> (SpreadFolder, [FileName])
  {
    current = tree
    do {
      let folder = try open(
        tree.path, in: .current, named: name, status: status, isFollowed: false, choosing: tree.selection)
      try enter(folder, status: status)
      defer { leave() }
      let names = try children(of: folder, choosing: tree.selection).names.filter { name in
        let isFolder =
          (try? folder.handle.status(of: name.raw, followingLink: options.followsLinks))?.kind == .folder
        guard let cause = try filter.exclusion(of: name, isFolder: isFolder) else { return true }
        omit(name.raw, isFolder: isFolder, isNamed: tree.absence == .fails && isListed(name), for: cause)
        return false
      }
      return (SpreadFolder(tree: tree, status: status, folder: folder), names)
    } catch let error as SystemError {
      throw NearbyError(.unreadableSource, "cannot list '\(tree.path)': \(error)", cause: error)
    }
  }

  /// The status of a user's path, and the name that it has.
  static func find(_ path: BytePath) throws -> (name: FileName, status: FileStatus) {
    do {
      guard let status = try Folder.current.status(of: path, followingLink: true) else {
        throw SystemError("fstatat", .notFound)
      }
      let isUnnamed = [nil, ".", ".."].contains(path.lastComponent)
      let name = (isUnnamed ? try path.resolved() : path).lastComponent ?? "root"
      return (try FileName(bytes: name.bytes), status)
    } catch let error as SystemError {
      throw NearbyError(.unreadableSource, "cannot send '\(path)': \(error); check the path", cause: error)
    }
  }

  /// Numbers the later of entries that share a name.
  private mutating func distinguish(_ entries: [(name: FileName, entry: TopEntry)]) -> [FileName: TopEntry] {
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
