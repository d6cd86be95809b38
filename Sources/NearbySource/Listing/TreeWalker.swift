import NearbyFiles
import NearbySystem

/// Builds a manifest from the disk. It blocks.
struct TreeWalker {
  private struct Away: Error { let reason: String }

  var manifest: Manifest
  var notices: [String] = []
  private(set) var omissions: [Omission] = []
  /// Whether anything that a selection chose has been listed or found gone, and is not excluded.
  var metChoice: Bool = false

  let options: Source.Options
  /// Nil unless folders are read ahead.
  let workers: WorkerPool?
  var filter: ExclusionFilter
  /// Nil unless disks are remembered.
  var disks: DiskSurvey?
  /// The top-level names, until the listing is long enough for the options to be told of them.
  var untoldNames: [FileName]?
  /// The item that is being walked.
  var current: Source.Tree = Source.Tree(path: "")

  /// Read at the first folder, since a top-level file is sent whatever it holds.
  private var keys: KeyFiles?
  /// What a share leaves out without a word.
  private var hidden: ProtectedPaths?
  private let narrower: PermissionNarrower = PermissionNarrower()
  /// The folders being walked, outermost first, to catch a loop of links.
  private(set) var ancestors: [(identity: FileStatus.Identity, location: BytePath)] = []

  /// Walks the items. ``finish()`` completes the manifest.
  init(walking items: [Source.Item], options: Source.Options, on workers: WorkerPool? = nil) throws {
    // A watch has to know of each folder before it is listed.
    (self.options, self.workers) = (options, options.watcher == nil ? workers : nil)
    let paths = items.compactMap { if case .tree(let tree) = $0.kind { tree.path } else { nil } }
    filter = try ExclusionFilter(options: options, paths: paths)
    manifest = Manifest(
      features: Offer.Features((options.isArchive ? [.archive] : []) + (options.isMove ? [.move] : [])))
    (disks, manifest.isWatched) = (DiskSurvey(options), options.watcher != nil)
    manifest.lacksLargeFiles = options.largestFile != nil
    try addTopLevel(items)
  }

  /// Prepares to walk parts of a share, which are added one by one.
  init(options: Source.Options, hiding hidden: ProtectedPaths) throws {
    try self.init(walking: [], options: options)
    (self.hidden, keys) = (hidden, KeyFiles(options.keyFiles))
    manifest.isConfined = true
  }

  /// Adds a top-level entry. `filter` has the rules of the folder that holds it.
  mutating func add(_ place: ShareCursor.Place, filteredBy filter: ExclusionFilter) throws {
    self.filter = filter
    ancestors = [(try place.folder.status().identity, place.folderPath)]
    let index = manifest.records.count
    try visit(place.location, in: place.folder, as: place.name, parent: nil, choosing: .all)
    guard index < manifest.records.count else { throw SourceProblem.changed }
    manifest.origins[index] = whole(place.location)
  }

  /// False if a key has changed since the walk began to look out for it.
  var knewAllKeys: Bool { keys.map { $0 == KeyFiles(options.keyFiles) } ?? true }

  mutating func finish() async throws {
    for (index, permissions) in await narrower.finish() { manifest.setPermissions(permissions, at: index) }
    notices += filter.gitignore?.warnings ?? []
    if options.namedPathCount == nil {
      try filter.patterns.checkLetterCase()
      notices += filter.patterns.noticesOfUnmatched
    }
    if let notice = manifest.archive?.notice { notices.append(notice) }
  }

  /// Adds what is at `location`, which is a user's own path or else a name in the current folder. It may have been `seen`
  /// and `read` already.
  mutating func visit(
    _ location: BytePath, in folder: Folder, as name: FileName, parent: Int?, choosing selection: Selection,
    seen: FileStatus? = nil, read: FolderReading? = nil
  ) throws {
    let isNamed = ancestors.isEmpty
    let ownName =
      !isNamed && !manifest.isConfined && location != name.raw ? FileName(checked: location.bytes) : name
    let isDemanded = current.absence == .fails && !selection.isEmpty
    let isOnTheWay = isDemanded && !selection.children.isEmpty
    do {
      guard var status = try seen ?? folder.status(of: location) else {
        if disks?.gonePoints(in: ancestors.last?.identity).contains(location) == true {
          throw Away(reason: DiskSurvey.missingDisk)
        }
        if isNamed || isDemanded && isListed(ownName) { throw SystemError("fstatat", .notFound) }
        return
      }
      guard hidden?.contains(status) != true else { return }
      var isFollowed = false
      if status.kind == .link, options.followsLinks || isNamed || isOnTheWay {
        options.watcher?.lookout.post(at: whole(location), below: current.path)
        let target = try? folder.status(of: location, followingLink: true)
        if target == nil || target?.kind == .folder, case let path = whole(location),
          let reason = disks?.absence(at: path)
        {
          throw Away(reason: reason)
        }
        if let target, !ancestors.contains(where: { $0.identity == target.identity }) {
          (status, isFollowed) = (target, true)
        } else {
          notice(name, in: parent, "is sent as a link: it leads \(target == nil ? "nowhere" : "in a loop")")
        }
      }
      func omit(for cause: Omission.Cause) {
        self.omit(
          location, isFolder: status.kind == .folder, isNamed: isDemanded && isListed(ownName), for: cause)
      }
      if !isNamed, let cause = try filter.exclusion(of: ownName, isFolder: status.kind == .folder) {
        return omit(for: cause)
      }
      if status.kind == .folder, !options.leftOut.isEmpty, options.leftOut.contains(whole(location)) {
        return
      }
      if isOnTheWay, status.kind != .folder { throw SystemError("openat", .notAFolder) }
      metChoice = metChoice || selection.isAll
      switch status.kind {
      case .file where try !isNamed && keys?.contains(location, in: folder, size: status.size) == true:
        notice(name, in: parent, "is left out: it holds this device's key; to send it, name it by itself")
        omit(for: .key)
      case .file:
        guard status.size <= options.largestFile ?? .max else { return }
        try append(name, at: location, in: parent, status: status, isFollowed: isFollowed)
      case .link:
        try manifest.append(
          name, in: parent, status: status, detail: .link(try folder.linkTarget(of: location)))
      case .folder:
        if disks?.isBarePoint(status) == true { throw Away(reason: DiskSurvey.missingDisk) }
        let isRenamed = isNamed && current.name != nil
        let walked = try open(
          location, in: folder, named: isRenamed ? Self.find(location).name : ownName, status: status,
          isFollowed: isFollowed, choosing: selection, read: read)
        try walk(walked, as: name, status: status, parent: parent, choosing: selection)
      case .pipe, .socket, .device:
        guard !isNamed else { throw SourceProblem("it is a \(status.kind), not a file or folder") }
        notice(name, in: parent, "is left out: it is a \(status.kind)")
        omit(for: .special)
      }
    } catch let error where error is SystemError || error is SourceProblem || error is Away {
      if !isNamed, let cause = try filter.exclusion(of: ownName, isFolder: true) {
        return omit(location, isFolder: true, isNamed: isDemanded && isListed(ownName), for: cause)
      }
      metChoice = true
      guard let away = error as? Away else {
        try manifest.append(
          name, in: parent, status: nil, detail: .unavailable(SourceProblem(error).description))
        return
      }
      try add(name, in: parent, at: whole(location), awayFor: away.reason)
    }
  }

  mutating func add(_ name: FileName, in parent: Int?, at location: BytePath, awayFor reason: String) throws {
    metChoice = true
    notices.append("'\(location)' is away: \(reason); if it is gone for good, send once by force")
    try manifest.append(name, in: parent, status: nil, detail: .away(reason))
  }

  /// Whether the selection spells out this name of the current folder. Others may vanish while they are listed.
  func isListed(_ name: FileName) -> Bool {
    guard !current.selection.isAll else { return false }
    let below = whole(name.raw).components.dropFirst(current.path.components.count)
    let folder = below.dropLast().reduce(current.selection) { $0[FileName(checked: $1.bytes)] }
    return folder.children[name] != nil
  }

  /// The path on this machine of something in the current folder.
  func whole(_ location: BytePath) -> BytePath {
    ancestors.last?.location.appending(location) ?? location
  }

  /// Adds a file of the current folder, or a folder by its whole path, and has what `stat` does not tell looked at.
  @discardableResult
  mutating func append(
    _ name: FileName, at location: BytePath, in parent: Int?, status: FileStatus, isFollowed: Bool
  ) throws -> Int {
    let folder = status.kind == .folder ? nil : ancestors.last?.location
    // Attributes are read by path, and in a share a link on the way to them must not count.
    let pinned =
      try options.isArchive && manifest.isConfined
      ? File(linkFree: folder?.appending(location) ?? location, matching: status) : nil
    defer { withExtendedLifetime(pinned) {} }
    let index = try manifest.append(name, in: parent, status: status, isFollowed: isFollowed)
    if manifest.archive != nil {
      let path = pinned?.pathWhileOpen ?? folder?.appending(location) ?? location
      manifest.addToArchive(index, at: path, status: status)
    }
    if options.expectsFewChanges, status.kind == .file, manifest.archive == nil, !manifest.isConfined {
      manifest.putOffNarrowing(at: index)
    } else {
      narrower.add(index, named: location, in: folder, permissions: status.permissions)
    }
    return index
  }

  mutating func enter(_ folder: WalkedFolder, status: FileStatus) throws {
    keys = keys ?? KeyFiles(options.keyFiles)
    try filter.enter(folder)
    disks?.enter(folder)
    ancestors.append((status.identity, folder.location))
  }

  mutating func leave() {
    ancestors.removeLast()
    filter.leave()
  }

  /// Counts what is at `location`, which is a user's own path or else a name in the current folder.
  mutating func omit(_ location: BytePath, isFolder: Bool, isNamed: Bool, for cause: Omission.Cause) {
    let (index, folder) = (
      omissions.firstIndex { $0.cause == cause } ?? omissions.count, ancestors.last?.location
    )
    if index == omissions.count { omissions.append(Omission(for: cause, under: options)) }
    omissions[index].add(folder?.appending(location) ?? location, isFolder: isFolder, isNamed: isNamed)
  }

  mutating func notice(_ name: FileName, in parent: Int?, _ text: String) {
    notices.append("'\((parent.map(manifest.path) ?? .top).appending(name))' \(text)")
  }
}
