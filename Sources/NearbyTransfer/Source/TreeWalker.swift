import Nearby
import NearbySystem

/// Builds a manifest from the disk. It blocks.
struct TreeWalker {
  private(set) var manifest: Manifest = Manifest()
  private(set) var notices: [String] = []

  private let items: [Source.Item]
  private let options: Source.Options
  private var filter: ExclusionFilter
  /// Read at the first folder, since a top-level file is sent whatever it holds.
  private var keys: KeyFiles?
  private let narrower: PermissionNarrower = PermissionNarrower()
  private var uncarried: UncarriedTraits?
  /// The folders being walked, outermost first, to catch a loop of links.
  private var ancestors: [(identity: FileStatus.Identity, location: BytePath)] = []

  init(_ items: [Source.Item], options: Source.Options) throws {
    (self.items, self.options) = (items, options)
    let paths = items.compactMap { if case .path(let path) = $0.kind { path.raw } else { nil } }
    filter = try ExclusionFilter(options: options, paths: paths)
    uncarried = options.notesUncarriedTraits ? UncarriedTraits() : nil
  }

  /// False if a key has changed since the walk began to look out for it.
  var knewAllKeys: Bool { keys.map { $0 == KeyFiles(options.keyFiles) } ?? true }

  /// Adds the top-level items, after checking that all their paths exist.
  mutating func walk() async throws {
    var named: [(name: FileName, item: Source.Item)] = []
    var seenPaths: Set<[BytePath]> = []
    for item in items {
      switch item.kind {
      case .path(let path):
        let (name, status) = try Self.find(path.raw)
        guard seenPaths.insert([path.raw.isAbsolute ? "/" : ""] + path.raw.components).inserted else { break }
        if let reason = try filter.reasonToExclude(
          topLevel: path.raw, named: name, isFolder: status.kind == .folder)
        {
          notices.append("'\(path)' is left out: \(reason)")
        } else {
          named.append((name, status.kind == .pipe ? .pipe(at: path, named: name) : item))
        }
      case .content(_, let name, _, _): named.append((name, item))
      case .text: break
      }
    }
    let byName = distinguish(named)
    for name in FileName.inSendingOrder(Array(byName.keys)) {
      switch byName[name]?.kind {
      case .path(let path):
        let index = manifest.records.count
        try visit(path.raw, in: .current, as: name, parent: nil)
        if index < manifest.records.count { manifest.origins[index] = path.raw }
      case .content(let content, _, let size, let attributes):
        try manifest.append(name, in: nil, status: nil, detail: .content(content, size: size, attributes))
      case .text, nil: break
      }
    }
    for (index, permissions) in await narrower.finish() { manifest.setPermissions(permissions, at: index) }
    notices += filter.gitignore?.warnings ?? []
    notices += filter.patterns.unmatched.compactMap { options.noticesIfUnmatched[$0] }
    if let notice = uncarried?.notice { notices.append(notice) }
  }

  /// The status of a user's path, and the name under which it is sent.
  private static func find(_ path: BytePath) throws -> (FileName, FileStatus) {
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

  /// Numbers the later of items that share a name.
  private mutating func distinguish(_ items: [(name: FileName, item: Source.Item)]) -> [FileName: Source.Item]
  {
    let wanted = Set(items.map(\.name))
    var byName: [FileName: Source.Item] = [:]
    var lastNumbers: [FileName: Int] = [:]
    for (name, item) in items {
      var free = name
      while byName[free] != nil || (free != name && wanted.contains(free)) {
        lastNumbers[name, default: 1] += 1
        free = name.numbered(lastNumbers[name, default: 1])
      }
      if free != name { notices.append("another item is named '\(name)' too, so it is sent as '\(free)'") }
      byName[free] = item
    }
    return byName
  }

  private mutating func visit(_ location: BytePath, in folder: Folder, as name: FileName, parent: Int?) throws
  {
    do {
      guard var status = try folder.status(of: location) else {
        if parent == nil { throw SystemError("fstatat", .notFound) }
        return
      }
      var isFollowed = false
      if status.kind == .link, options.followsLinks || parent == nil {
        let target = try? folder.status(of: location, followingLink: true)
        if let target, !ancestors.contains(where: { $0.identity == target.identity }) {
          (status, isFollowed) = (target, true)
        } else {
          notice(name, in: parent, "is sent as a link: it leads \(target == nil ? "nowhere" : "in a loop")")
        }
      }
      guard try parent == nil || !filter.excludes(name, isFolder: status.kind == .folder) else { return }
      switch status.kind {
      case .file where try parent != nil && keys?.contains(location, in: folder, size: status.size) == true:
        notice(name, in: parent, "is left out: it holds this device's key; to send it, name it by itself")
      case .file:
        try append(name, at: location, in: parent, status: status, isFollowed: isFollowed)
      case .link:
        try manifest.append(
          name, in: parent, status: status, detail: .link(try folder.linkTarget(of: location)))
      case .folder:
        let child = try folder.openFolder(location, followingLink: isFollowed)
        try Task.checkCancellation()
        let walked = WalkedFolder(
          name: name, location: whole(location), handle: child, listing: try child.names(),
          isFollowed: isFollowed)
        try walk(walked, at: location, status: status, parent: parent)
      case .pipe, .socket, .device:
        guard parent != nil else { throw SourceProblem("it is a \(status.kind), not a file or folder") }
        notice(name, in: parent, "is left out: it is a \(status.kind)")
      }
    } catch let error where error is SystemError || error is SourceProblem {
      guard try parent == nil || !filter.excludes(name, isFolder: true) else { return }
      try manifest.append(
        name, in: parent, status: nil, detail: .unavailable(SourceProblem(error).description))
    }
  }

  /// The path on this machine of something in the current folder.
  private func whole(_ location: BytePath) -> BytePath {
    ancestors.last?.location.appending(location) ?? location
  }

  /// Adds a file or folder, and has what `stat` does not tell looked at.
  @discardableResult
  private mutating func append(
    _ name: FileName, at location: BytePath, in parent: Int?, status: FileStatus, isFollowed: Bool
  ) throws -> Int {
    let index = try manifest.append(name, in: parent, status: status, isFollowed: isFollowed)
    if uncarried != nil {
      let path = whole(location)
      uncarried?.examine(path, status: status)
    }
    narrower.add(index, named: location, in: ancestors.last?.location, permissions: status.permissions)
    return index
  }

  private mutating func walk(_ folder: WalkedFolder, at location: BytePath, status: FileStatus, parent: Int?)
    throws
  {
    guard folder.listing.isEmpty || ancestors.count + 1 < TransferLimits.pathDepth else {
      throw SourceProblem("it is more than \(TransferLimits.pathDepth - 1) folders deep")
    }
    keys = keys ?? KeyFiles(options.keyFiles)
    try filter.enter(folder)
    defer { filter.leave() }
    let index = try append(
      folder.name, at: location, in: parent, status: status, isFollowed: folder.isFollowed)
    ancestors.append((status.identity, folder.location))
    defer { ancestors.removeLast() }
    var children: [FileName] = []
    for child in folder.listing {
      if let fault = FileName.fault(in: child.bytes) {
        notices.append("'\(manifest.path(at: index))/\(child)' is left out: \(fault)")
      } else {
        children.append(FileName(checked: child.bytes))
      }
    }
    for child in FileName.inSendingOrder(children) {
      try visit(child.raw, in: folder.handle, as: child, parent: index)
    }
  }

  private mutating func notice(_ name: FileName, in parent: Int?, _ text: String) {
    notices.append("'\((parent.map(manifest.path) ?? .top).appending(name))' \(text)")
  }
}
