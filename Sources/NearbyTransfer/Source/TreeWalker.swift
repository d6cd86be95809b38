import Nearby
import NearbySystem

/// Builds a manifest from the disk. It blocks.
struct TreeWalker {
  private(set) var manifest: Manifest = Manifest()
  private(set) var notices: [String] = []

  private let options: Source.Options
  private var filter: ExclusionFilter
  /// The folders being walked, outermost first, to catch a loop of links.
  private var ancestors: [FileStatus.Identity] = []

  init(options: Source.Options) {
    self.options = options
    filter = ExclusionFilter(rules: ExclusionRules(lines: options.exclusionLines))
  }

  /// Adds the top-level items, after checking that all their paths exist.
  mutating func add(_ items: [Source.Item]) throws {
    var named: [(name: FileName, item: Source.Item)] = []
    var seenPaths: Set<[BytePath]> = []
    for item in items {
      switch item.kind {
      case .path(let path):
        let (name, status) = try Self.find(path.raw)
        let isNew = seenPaths.insert([path.raw.isAbsolute ? "/" : ""] + path.raw.components).inserted
        if isNew, !filter.excludesTopLevel(name, isFolder: status.kind == .folder) {
          named.append((name, item))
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
      guard var status = try folder.status(of: location) else { return }
      var isFollowed = false
      if status.kind == .link, options.followsLinks || parent == nil {
        let target = try? folder.status(of: location, followingLink: true)
        if let target, !ancestors.contains(target.identity) {
          (status, isFollowed) = (target, true)
        } else {
          notice(name, in: parent, "is sent as a link: it leads \(target == nil ? "nowhere" : "in a loop")")
        }
      }
      guard parent == nil || !filter.excludes(name, isFolder: status.kind == .folder) else { return }
      switch status.kind {
      case .file:
        try manifest.append(name, in: parent, status: status, isFollowed: isFollowed)
      case .link:
        try manifest.append(
          name, in: parent, status: status, detail: .link(try folder.linkTarget(of: location)))
      case .folder:
        let child = try folder.openFolder(location, followingLink: isFollowed)
        try walk(child, status: status, as: name, parent: parent, isFollowed: isFollowed)
      case .pipe, .socket, .device:
        notice(name, in: parent, "is left out: it is a \(status.kind)")
      }
    } catch let error where error is SystemError || error is SourceProblem {
      guard parent == nil || !filter.excludes(name, isFolder: true) else { return }
      try manifest.append(
        name, in: parent, status: nil, detail: .unavailable(SourceProblem(error).description))
    }
  }

  private mutating func walk(
    _ folder: Folder, status: FileStatus, as name: FileName, parent: Int?, isFollowed: Bool
  ) throws {
    try Task.checkCancellation()
    let listing = try folder.names()
    guard listing.isEmpty || ancestors.count + 1 < TransferLimits.pathDepth else {
      throw SourceProblem("it is more than \(TransferLimits.pathDepth - 1) folders deep")
    }
    let ownRules = options.obeysGitignore ? try Self.gitignore(in: folder) : nil
    let index = try manifest.append(name, in: parent, status: status, isFollowed: isFollowed)
    filter.enter(parent == nil ? nil : name, rules: ownRules)
    ancestors.append(status.identity)
    defer {
      filter.leave()
      ancestors.removeLast()
    }
    var children: [FileName] = []
    for child in listing {
      if let fault = FileName.fault(in: child.bytes) {
        notices.append("'\(manifest.path(at: index))/\(child)' is left out: \(fault)")
      } else {
        children.append(FileName(checked: child.bytes))
      }
    }
    for child in FileName.inSendingOrder(children) {
      try visit(child.raw, in: folder, as: child, parent: index)
    }
  }

  private static func gitignore(in folder: Folder) throws -> ExclusionRules? {
    guard try folder.status(of: ".gitignore")?.kind == .file else { return nil }
    let bytes = try folder.openFile(".gitignore").contents(limit: TransferLimits.ignoreFileBytes)
    return ExclusionRules(lines: TextFile(decoding: bytes).lines.map(\.bytes))
  }

  private mutating func notice(_ name: FileName, in parent: Int?, _ text: String) {
    notices.append("'\((parent.map(manifest.path) ?? .top).appending(name))' \(text)")
  }
}
