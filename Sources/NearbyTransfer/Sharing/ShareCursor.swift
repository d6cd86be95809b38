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

  init(options: Source.Options, protecting paths: [LocalPath], roots: [BytePath]) throws {
    outermostFilter = try ExclusionFilter(options: options, paths: roots)
    filter = outermostFilter
    keys = KeyFiles(options.keyFiles)
    protection = ProtectedPaths(paths)
  }

  /// Nil when nothing is there, or it is hidden, or lies behind a link or in a folder that cannot be read.
  mutating func go(to root: BytePath, named name: FileName, then rest: ArraySlice<FileName>) throws -> Place?
  {
    filter = outermostFilter
    do {
      let (folder, location) = try Folder.holding(linkFree: root)
      guard let status = try folder.status(of: location), status.kind != .link,
        try filter.reasonToExclude(topLevel: root, named: name, isFolder: status.kind == .folder) == nil
      else { return nil }
      var place = unlessPrivate(
        Place(name: name, folder: folder, folderPath: root.parent, location: location, status: status))
      for name in rest {
        guard let outer = place else { break }
        place = try look(at: name, in: enter(outer))
      }
      return place
    } catch is SystemError {
      return nil
    }
  }

  mutating func enter(_ place: Place) throws -> WalkedFolder {
    let handle = try place.folder.openFolder(place.location)
    let folder = WalkedFolder(
      name: place.name, location: place.folderPath.appending(place.location), handle: handle,
      listing: try handle.names(), isFollowed: false)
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

extension Folder {
  /// The folder that holds the absolute `path`, and its name there. It fails if a link is on the way.
  static func holding(linkFree path: BytePath) throws -> (Folder, BytePath) {
    let names = path.components
    let root = try Folder.current.enterFolder("/")
    return (try names.dropLast().reduce(root) { try $0.enterFolder($1) }, names.last ?? ".")
  }
}
