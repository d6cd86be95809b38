import NearbyFiles
import NearbySystem

/// Goes down from a shared path, a name at a time, and finds only what a fetcher may see. It blocks.
struct ShareCursor {
  /// Something that may be seen.
  struct Place {
    let name: FileName
    let folder: Folder
    /// The path of `folder`, which has no link in it.
    let folderPath: BytePath
    /// Its name in `folder`. That of a shared link's target differs from `name`.
    let location: BytePath
    let status: FileStatus

    func entry(depth: Int) -> Entry {
      var kind: Entry.Kind = status.kind == .folder ? .folder : .file(size: status.size)
      if status.kind == .link {
        kind = (try? folder.linkTarget(of: location)).map(Entry.Kind.link) ?? .unavailable(reason: "")
      }
      let attributes = Attributes(permissions: status.permissions, modified: status.modified)
      return Entry(index: 0, depth: depth, name: name, kind: kind, attributes: attributes)
    }
  }

  let protection: ProtectedPaths
  /// The rules for the folder that was last entered.
  private(set) var filter: ExclusionFilter

  private let outermostFilter: ExclusionFilter
  private let keys: KeyFiles
  /// The names in each folder on the way, by its path. Nil where nothing is excluded.
  private var spellings: [BytePath: Set<BytePath>]?

  init(options: Source.Options, protecting paths: [LocalPath], roots: [BytePath]) throws {
    outermostFilter = try ExclusionFilter(options: options, paths: roots)
    filter = outermostFilter
    keys = KeyFiles(options.keyFiles)
    protection = ProtectedPaths(paths)
    spellings = outermostFilter.patterns.isEmpty && !options.obeysGitignore ? nil : [:]
  }

  /// Nil when nothing is there, or it is hidden, or lies behind a link or in a folder that cannot be read.
  mutating func go(to root: BytePath, named name: FileName, then rest: ArraySlice<FileName>) throws -> Place?
  {
    filter = outermostFilter
    do {
      let (folder, location) = try Folder.holding(linkFree: root)
      guard let status = try folder.status(of: location), status.kind != .link,
        try filter.exclusion(ofTopLevel: root, named: name, isFolder: status.kind == .folder) == nil
      else { return nil }
      var place = unlessPrivate(
        Place(name: name, folder: folder, folderPath: root.parent, location: location, status: status))
      for name in rest {
        guard let outer = place else { break }
        let folder = try enter(outer)
        place = try isSpeltAsStored(name, in: folder) ? look(at: name, in: folder) : nil
      }
      return place
    } catch is SystemError {
      return nil
    }
  }

  /// The folder's `listing` has only the names that steer the filter.
  mutating func enter(_ place: Place) throws -> WalkedFolder {
    let handle = try place.folder.openFolder(place.location)
    let steering: [BytePath] = try [".git", ".gitignore"].filter { try handle.status(of: $0) != nil }
    let folder = WalkedFolder(
      name: place.name, location: place.folderPath.appending(place.location), handle: handle,
      listing: steering, isFollowed: false)
    try filter.enter(folder)
    return folder
  }

  /// `folder` is the one that was last entered.
  mutating func look(at name: FileName, in folder: WalkedFolder) throws -> Place? {
    guard let status = try? folder.handle.status(of: name.raw),
      try !filter.excludes(name, isFolder: status.kind == .folder)
    else { return nil }
    return unlessPrivate(
      Place(
        name: name, folder: folder.handle, folderPath: folder.location, location: name.raw, status: status))
  }

  /// A file system that ignores letter case finds a file under names that no exclusion matches.
  private mutating func isSpeltAsStored(_ name: FileName, in folder: WalkedFolder) throws -> Bool {
    guard spellings != nil else { return true }
    let names = try spellings?[folder.location] ?? Set(folder.handle.names())
    spellings?[folder.location] = names
    return names.contains(name.raw)
  }

  private func unlessPrivate(_ place: Place) -> Place? {
    guard !protection.contains(place.status) else { return nil }
    switch place.status.kind {
    case .folder, .link: return place
    case .pipe, .socket, .device: return nil
    case .file:
      let isKey = try? keys.contains(place.location, in: place.folder, size: place.status.size)
      return isKey == true ? nil : place
    }
  }
}
