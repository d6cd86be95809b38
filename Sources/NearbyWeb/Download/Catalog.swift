import NearbyTransfer

/// What a page of downloads offers. A visitor's path is only ever looked up here.
protocol Catalog: Sendable {
  var text: String? { get }

  /// Nil unless `path` is a folder, or the top level.
  func listing(of path: RelativePath) async throws -> Listing?

  /// The entries at `paths`, which lie in one folder; for no paths, all. Nil if one is not offered.
  func choose(_ paths: [RelativePath]) async throws -> ChosenEntries?
}

/// One folder's entries, in no order.
struct Listing {
  var entries: [Entry]
  /// What the folder, or one of its entries, holds in all. Nil where that would take a walk to know.
  var contents: (Entry?) -> Offer? = { _ in nil }
}

/// Some of a source's entries, each with all below it.
struct ChosenEntries: Sendable {
  let source: Source
  let indices: [Int]

  var onlyEntry: Entry? { indices.count == 1 ? source.manifest.entry(at: indices[0]) : nil }
}

/// The files as they were when they were listed.
extension Source: Catalog {
  func listing(of path: RelativePath) -> Listing? {
    let folder = manifest.index(of: path)
    guard path == .top || folder.map(manifest.entry)?.kind == .folder else { return nil }
    let children = manifest.children(of: folder)
    return Listing(entries: children.map(manifest.entry)) { entry in
      (entry?.index ?? folder).map { manifest.offer(of: [$0]) } ?? makeOffer()
    }
  }

  func choose(_ paths: [RelativePath]) -> ChosenEntries? {
    guard let first = paths.first else {
      return ChosenEntries(source: self, indices: manifest.children(of: nil))
    }
    guard let index = manifest.index(of: first) else { return nil }
    guard paths.count > 1 else { return ChosenEntries(source: self, indices: [index]) }
    let names = Set(paths.compactMap(\.components.last))
    let folder = manifest.index(of: RelativePath(components: first.components.dropLast()))
    let indices = manifest.children(of: folder).filter { names.contains(manifest.entry(at: $0).name) }
    return indices.count == names.count ? ChosenEntries(source: self, indices: indices) : nil
  }
}
