import NearbyFiles
import NearbySystem

/// A folder of a transfer, as it lies in the inbox. It holds its own names and the folder around it, since whole
/// paths would take memory by the square of a tree's depth.
final class TargetFolder: Sendable {
  struct Facts {
    /// Where what goes into it is staged.
    var area: StagingArea
    var trash: Trash
    /// A new folder was empty, so nothing in it needs to be looked up.
    var isNew: Bool = false
    /// The outcome of all that it would hold, when it could not be made, or in a check is not there.
    var absence: Outcome?
    var isReadOnlyAtSender: Bool = false
    /// It lies on another device than its staging area.
    var isOnOtherDevice: Bool = false
    /// Where its first files are staged. It is then not in the inbox before it is published.
    var stagedFolder: StagedFolder?
    /// It is the home folder, and takes no name that begins with a dot, nor `bin`.
    var refusesStartupFiles: Bool = false
    var protectedTrails: [ProtectedPaths.Trail] = []
  }

  /// What the transfer learns of the folder as it goes.
  struct Notes {
    /// The transfer's own names here that look like counters. They are announced first.
    var reserved: Set<FileName> = []
    /// Set at the first look into the folder, with nil where names are kept apart.
    var spellings: Spellings??
    var isKnownWritable: Bool = false
    /// The last counter given out, by the `folded` first numbered name, which many entries may share.
    var lastCounters: [String: Int] = [:]
    /// A mirror names all that the sender has here, or all that it has lost.
    var isListedWhole: Bool = false
    /// A watch sends only what has changed here.
    var isListedInPart: Bool = false
    /// The folders here that have the name of one of a mirror's files or links.
    var foldersInTheWay: [FileName] = []
  }

  let facts: Facts
  let notes: Locked<Notes> = Locked(Notes())
  /// Whether it, or a folder around it, is held under another name than it was sent by.
  let isRenamed: Bool

  private let outer: TargetFolder?
  /// Nil for the inbox, and the folders down to the one into which the whole transfer goes.
  private let sentName: FileName?
  private let savedName: FileName?
  private let pathHash: Int

  /// The inbox itself.
  init(_ facts: Facts) {
    (outer, sentName, savedName, pathHash) = (nil, nil, nil, 0)
    isRenamed = false
    self.facts = facts
  }

  init(at destination: EntryDestination, savedAs name: FileName, isSent: Bool, _ facts: Facts) {
    (outer, sentName, savedName) = (destination.parent, isSent ? destination.name : nil, name)
    pathHash = destination.parent.pathHash(of: name)
    isRenamed = destination.parent.isRenamed || (isSent && name != destination.name)
    self.facts = facts
  }

  var area: StagingArea { facts.area }

  /// Whether it is one of the transfer's entries.
  var isSent: Bool { sentName != nil }

  /// The staged folder that takes its small files while `batch` is being gathered.
  func stagedFolder(for batch: Int) -> StagedFolder? {
    facts.stagedFolder.flatMap { $0.batch == batch ? $0 : nil }
  }

  /// The path below the inbox: of this folder, or of `name` in it.
  func savedPath(of name: FileName? = nil) -> RelativePath { path(endingIn: name) { $0.savedName } }

  /// The path as offered: of this folder, or of `name` in it.
  func sentPath(of name: FileName? = nil) -> RelativePath { path(endingIn: name) { $0.sentName } }

  /// The same for one saved path in every transfer of this process.
  func pathHash(of name: FileName) -> Int {
    var hasher = Hasher()
    hasher.combine(pathHash)
    name.bytes.withUnsafeBytes { hasher.combine(bytes: $0) }
    return hasher.finalize()
  }

  /// Names an entry of this folder, and keeps counters off that name.
  func destination(for name: FileName) -> EntryDestination {
    if name.looksNumbered { notes.withLock { _ = $0.reserved.insert(name) } }
    return EntryDestination(parent: self, name: name)
  }

  func protectedTrails(through name: FileName) -> [ProtectedPaths.Trail] {
    ProtectedPaths.rest(of: facts.protectedTrails, through: name)
  }

  private func path(endingIn last: FileName?, _ name: (TargetFolder) -> FileName?) -> RelativePath {
    var names: [FileName] = []
    names.reserveCapacity(InboxLimits.usualDepth)
    if let last { names.append(last) }
    var folder = self
    while let next = name(folder), let outer = folder.outer {
      names.append(next)
      folder = outer
    }
    names.reverse()
    return RelativePath(components: names)
  }
}

/// Where an entry is meant to go: its folder and its own name.
struct EntryDestination: Sendable {
  let parent: TargetFolder
  let name: FileName

  var sentPath: RelativePath { parent.sentPath(of: name) }

  /// The outcome of an entry that cannot go here, whatever stands under its name.
  func obstacle(isFolder: Bool = false) -> Outcome? {
    if let absence = parent.facts.absence { return absence }
    if isProtected(name, isFolder: isFolder) { return .protected }
    return parent.facts.refusesStartupFiles && name.isOfStartupFile ? .startupFile : nil
  }

  func result(_ outcome: Outcome, isFolder: Bool = false) -> FileResult {
    let savedAs = outcome.status.isWhole ? parent.savedPath(of: outcome.newName ?? name) : nil
    return FileResult(outcome, path: sentPath, savedAs: savedAs, isFolder: isFolder)
  }

  /// The name with a counter, where 1 is the entry's own. Nil when the entry may not have it.
  func name(numbered counter: Int, isFolder: Bool = false) -> FileName? {
    guard counter > 1 else { return name }
    let numbered = name.numbered(counter, isFolder: isFolder)
    let isReserved = parent.notes.withLock { $0.reserved.contains(numbered) }
    return isReserved || isProtected(numbered, isFolder: isFolder) ? nil : numbered
  }

  /// The first counter that is worth a look. Long names are cut, and others folded, to one series, whose next entry
  /// begins where the last one ended.
  func nextCounter(in folder: Folder) throws -> Int {
    guard let last = parent.notes.withLock({ $0.lastCounters[series] }),
      try folder.status(of: name.numbered(last).raw) != nil
    else { return 2 }
    return last + 1
  }

  func noteCounter(_ counter: Int) {
    if counter > 1 { parent.notes.withLock { $0.lastCounters[series] = counter } }
  }

  private var series: String { name.numbered(2).raw.folded }

  func stagingKey() -> BytePath { StagingArea.key(for: parent.savedPath(of: name)) }

  /// Only a folder may stand on the way to something protected: a link would lead it elsewhere.
  private func isProtected(_ name: FileName, isFolder: Bool) -> Bool {
    parent.protectedTrails(through: name).contains { $0.isEmpty || !isFolder }
  }
}
