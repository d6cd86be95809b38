import NearbyFiles
import NearbySystem

/// Finds where a receiver on this machine saves within the watched paths, which would have it sent its own copies.
///
/// It blocks.
struct InboxFinder {
  private let roots: [(path: BytePath, place: BytePath)]

  init(roots: [BytePath]) { self.roots = roots.map { ($0, $0.resolvedInPart) } }

  /// The folder around or in the roots that holds `landmark`, the one that is saved in, and the copies there.
  ///
  /// Links in them are resolved. There are none if no folder has the mark.
  func places(
    in manifest: Manifest, markedBy landmark: FileName, savingIn base: RelativePath,
    copiesOf names: [FileName]
  ) -> [BytePath] {
    let outer = roots.flatMap { sequence(first: $0.place) { $0.parent == $0 ? nil : $0.parent } }
    let inner = manifest.indices.lazy.filter { manifest.records[$0].kind == .folder }.map(manifest.location)
    func isMarked(_ folder: BytePath) -> Bool {
      (try? Folder.current.status(of: folder.appending(FileName.partialFolder).appending(landmark.raw)))
        != nil
    }
    guard let marked = (outer.first(where: isMarked) ?? inner.first(where: isMarked))?.resolvedInPart else {
      return []
    }
    // The mark is in the inbox, or on the way from there to where it all goes.
    let steps = base.components.map(\.raw)
    let taken = (0...steps.count).last {
      marked.components.reversed().starts(with: steps.prefix($0).reversed())
    }
    let target = steps.dropFirst(taken ?? 0).reduce(marked) { $0.appending($1) }
    return [marked, target] + names.map { target.appending($0.raw) }
  }

  /// For each root, the first of `places` that lies below it, as a walk of that root names it.
  func locations(of places: [BytePath]) -> [BytePath] {
    roots.compactMap { root in
      places.first { $0 != root.place && root.place.holds($0) }.map {
        $0.components.dropFirst(root.place.components.count).reduce(root.path) { $0.appending($1) }
      }
    }
  }
}
