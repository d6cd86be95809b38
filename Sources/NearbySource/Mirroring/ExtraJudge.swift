package import NearbyFiles
import NearbySystem

/// Says which of a receiver's extras a mirror has to leave: what the exclusions match, and what is here too but
/// was not sent. Whatever cannot be judged stays. It blocks.
package struct ExtraJudge {
  private struct Level {
    let name: FileName
    let location: BytePath
    /// Nil for a folder that only the receiver has.
    let handle: Folder?
  }

  /// The numbers of the extras that have to stay.
  package private(set) var kept: [Int] = []

  private let source: Source
  private var count: Int = 0
  /// Made at the first extra, since it may have to run git.
  private var filter: ExclusionFilter?
  /// The folders that the filter has entered.
  private var levels: [Level] = []

  package init(_ source: Source) { self.source = source }

  private var manifest: Manifest { source.manifest }

  /// The path as offered of the folder in which `extra` lies.
  package func folder(of extra: Extra) throws -> RelativePath {
    let lost = manifest.lostNames[extra.folder] ?? []
    guard manifest.indices.contains(extra.folder),
      manifest.records[extra.folder].isListedWhole || extra.path.components.first.map(lost.contains) == true
    else {
      throw Violation("it named an extra in no mirrored folder")
    }
    return manifest.path(at: extra.folder)
  }

  package mutating func consider(_ extra: Extra) throws {
    let names = try folder(of: extra).appending(extra.path).components
    guard count < FileLimits.entries else { throw Violation("it named too many extras") }
    if (try? mayGo(extra, at: names)) != true { kept.append(count) }
    count += 1
  }

  private mutating func mayGo(_ extra: Extra, at names: [FileName]) throws -> Bool {
    guard let name = names.last else { return false }
    let shared = zip(levels, names.dropLast()).prefix { $0.name == $1 }.count
    while levels.count > shared {
      levels.removeLast()
      filter?.leave()
    }
    let lineage = manifest.lineage(of: extra.folder)
    for depth in shared..<names.count - 1 {
      try enter(names[depth], entry: depth < lineage.count ? lineage[depth] : nil)
    }
    // Only a folder that stands in the way of a file or link has a name that was sent. A share does not tell what
    // it hides.
    if !manifest.isConfined, let own = try levels.last?.handle?.status(of: name.raw),
      own.kind == .folder || !extra.isFolder
    {
      return false
    }
    return try filter?.excludes(name, isFolder: extra.isFolder) == false
  }

  /// `index` is the folder's entry, unless only the receiver has it.
  private mutating func enter(_ name: FileName, entry index: Int?) throws {
    let isFollowed = index.map { manifest.records[$0].isFollowed } ?? false
    var (location, ownName, handle): (BytePath, FileName, Folder?) = (name.raw, name, nil)
    if let outer = levels.last {
      location = outer.location.appending(name.raw)
      if index != nil { handle = try outer.handle?.openFolder(name.raw, followingLink: isFollowed) }
    } else if let index, let origin = manifest.origins[index] {
      filter =
        try source.filterAround?(name) ?? filter
        ?? ExclusionFilter(options: source.options, paths: Array(manifest.origins.values))
      var cursor = SourceCursor(manifest)
      let (outer, place) = try cursor.locate(index)
      (location, handle) = (origin, try outer.openFolder(place, followingLink: isFollowed))
      if !manifest.isConfined { ownName = try TreeWalker.find(origin).name }
    }
    let listing = try [".git", ".gitignore"].filter { (name: BytePath) in try handle?.status(of: name) != nil
    }
    try filter?.enter(
      WalkedFolder(
        name: ownName, location: location, handle: handle ?? .current, listing: listing,
        isFollowed: isFollowed))
    levels.append(Level(name: name, location: location, handle: handle))
  }
}
