package import NearbySystem

/// What no transfer may change, add to or compare with, as it stands when a transfer begins.
///
/// What exists is known by its inode, whatever link, mount or spelling leads to it. It is also known by trails of
/// names from each folder above it, which also covers the links on the way and whatever does not exist yet.
package struct ProtectedPaths: Sendable {
  /// The `folded` names that lead from a folder to something protected.
  package typealias Trail = ArraySlice<String>

  private var items: [UInt64: [FileStatus]] = [:]
  private var trails: [UInt64: [(from: FileStatus, trail: Trail)]] = [:]
  private var itemsLeft: Int = FileLimits.protectedItems
  private var linksLeft: Int = FileLimits.protectedLinks

  package init(_ paths: [LocalPath]) {
    for path in paths.map(\.raw) {
      let start = path.isAbsolute ? "/" : (try? BytePath(".").resolved()) ?? "."
      protect(start.components + path.components)
    }
  }

  package func contains(_ item: FileStatus) -> Bool {
    !items.isEmpty && items[item.identity.inode]?.contains { Self.areOne($0, item) } == true
  }

  package func trails(from folder: FileStatus) -> [Trail] {
    trails[folder.identity.inode]?.filter { Self.areOne($0.from, folder) }.map(\.trail) ?? []
  }

  /// What is left of those `trails` that lead through `name`. An empty one ends there.
  package static func rest(of trails: [Trail], through name: FileName) -> [Trail] {
    guard !trails.isEmpty else { return [] }
    let folded = name.raw.folded
    return trails.filter { $0.first == folded }.map { $0.dropFirst() }
  }

  /// Of two things with one inode number. A FUSE or network mount shows a file under another device.
  private static func areOne(_ one: FileStatus, _ other: FileStatus) -> Bool {
    one.identity.device == other.identity.device || one.changed == other.changed
  }

  /// Follows an absolute path as the kernel would, and protects each link on it and all that is at its end.
  private mutating func protect(_ path: [BytePath]) {
    var (passed, rest): ([BytePath], ArraySlice<BytePath>) = ([], path[...])
    while let name = rest.popFirst() {
      if name == ".." { _ = passed.popLast() }
      guard name != "..", name != "." else { continue }
      passed.append(name)
      guard let target = try? Folder.current.linkTarget(of: Self.joined(passed)) else { continue }
      guard linksLeft > 0 else { return }
      linksLeft -= 1
      noteTrails(to: passed)
      passed.removeLast(target.isAbsolute ? passed.count : 1)
      rest = (target.components + rest)[...]
    }
    noteTrails(to: passed)
    protectContents(of: passed)
  }

  private mutating func protectContents(of path: [BytePath]) {
    guard let item = try? Folder.current.status(of: Self.joined(path)), !contains(item), itemsLeft > 0 else {
      return
    }
    guard item.kind != .link else { return protect(path) }
    itemsLeft -= 1
    items[item.identity.inode, default: []].append(item)
    guard item.kind == .folder else { return }
    for name in (try? Folder.current.openFolder(Self.joined(path)).names()) ?? [] {
      protectContents(of: path + [name])
    }
  }

  /// Records the trail to `path` from each folder above it.
  private mutating func noteTrails(to path: [BytePath]) {
    let names = path.map(\.folded)
    for depth in path.indices {
      guard let folder = try? Folder.current.status(of: Self.joined(path[..<depth])) else { break }
      guard !trails(from: folder).contains(names[depth...]) else { continue }
      trails[folder.identity.inode, default: []].append((folder, names[depth...]))
    }
  }

  private static func joined(_ names: some Sequence<BytePath>) -> BytePath {
    names.reduce("/") { $0.appending($1) }
  }
}
