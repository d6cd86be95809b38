import NearbyFiles
import NearbySystem

/// Lists a folder, and visits what it holds.
extension TreeWalker {
  /// Opens and lists a folder. Of one that is chosen in part, only the names that steer the filter are looked for.
  func open(
    _ location: BytePath, in outer: Folder, named name: FileName, status: FileStatus, isFollowed: Bool,
    choosing selection: Selection, read: FolderReading? = nil
  ) throws -> WalkedFolder {
    let handle = try outer.openFolder(location, followingLink: isFollowed || ancestors.isEmpty)
    try Task.checkCancellation()
    if selection.isAll { options.watcher?.log.watch(whole(location), status: status, below: current.path) }
    if selection.isAll, workers != nil {
      let reading =
        try read.flatMap { try $0.identity == handle.status().identity ? $0 : nil }
        ?? FolderReading(of: handle)
      return WalkedFolder(
        name: name, location: whole(location), handle: handle, listing: reading.listing,
        isFollowed: isFollowed,
        children: reading.children)
    }
    let steering: [BytePath] = options.obeysGitignore ? [".git", ".gitignore"] : []
    let listing = try selection.isAll ? handle.names() : steering.filter { try handle.status(of: $0) != nil }
    return WalkedFolder(
      name: name, location: whole(location), handle: handle, listing: listing, isFollowed: isFollowed)
  }

  /// The names to visit in the folder that has just been entered. Unless it has no others, also those that it has
  /// lost.
  mutating func children(of folder: WalkedFolder, choosing selection: Selection) throws
    -> (names: [FileName], lost: [FileName]?)
  {
    var listing = folder.listing
    if !selection.isAll {
      let chosen = Array(selection.children.keys)
      let lost = try chosen.filter { try selection[$0].isReplaced && !isExcluded($0, from: folder) }
      metChoice = metChoice || !lost.isEmpty
      guard current.absence == .isNamed else { return (chosen, []) }
      guard lost.count > FileLimits.lostNames else { return (chosen, lost) }
      listing = try folder.handle.names()
    }
    if let gone = disks?.gonePoints(in: ancestors.last?.identity), !gone.isEmpty {
      listing += gone.subtracting(listing)
    }
    var names: [FileName] = []
    for child in listing {
      if let fault = FileName.fault(in: child.bytes) {
        notices.append("'\(folder.location.appending(child))' is left out: \(fault)")
        omit(
          child, isFolder: (try? folder.handle.status(of: child))?.kind == .folder, isNamed: false, for: .name
        )
      } else {
        names.append(FileName(checked: child.bytes))
      }
    }
    return (names, nil)
  }

  /// A name that is gone may have been a file's or a folder's.
  private mutating func isExcluded(_ name: FileName, from folder: WalkedFolder) throws -> Bool {
    let kinds = try folder.handle.status(of: name.raw).map { [$0.kind == .folder] } ?? [false, true]
    return try kinds.allSatisfy { try filter.excludes(name, isFolder: $0) }
  }

  mutating func walk(
    _ folder: WalkedFolder, as name: FileName, status: FileStatus, parent: Int?,
    choosing selection: Selection
  ) throws {
    guard
      (folder.listing.isEmpty && selection.children.isEmpty) || ancestors.count + 1 < FileLimits.pathDepth
    else { throw SourceProblem("it is more than \(FileLimits.pathDepth - 1) folders deep") }
    if manifest.records.count + folder.listing.count >= SourceLimits.longListing,
      let names = untoldNames.take()
    {
      options.onLongListing?(names)
    }
    try enter(folder, status: status)
    defer { leave() }
    // There are more names where a disk has gone.
    let known = disks?.gonePoints(in: status.identity).isEmpty == false ? nil : folder.children
    let (names, lost) = known == nil ? try children(of: folder, choosing: selection) : ([], nil)
    let index = try append(
      name, at: folder.location, in: parent, status: status, isFollowed: folder.isFollowed)
    if let lost { manifest.markPartial(at: index, lost: lost) }
    for child in FileName.inSendingOrder(names) {
      try visit(child.raw, in: folder.handle, as: child, parent: index, choosing: selection[child])
    }
    guard let workers, let known else { return }
    var ahead = ReadAhead(in: folder.handle, children: known, on: workers)
    for (place, child) in known.enumerated() {
      let read =
        child.status?.kind == .folder
        ? ahead.reading(at: place) { (try? filter.excludes($0, isFolder: true)) != false } : nil
      try visit(
        child.name.raw, in: folder.handle, as: child.name, parent: index, choosing: selection,
        seen: child.status, read: read)
    }
  }
}
