import NearbyFiles
import NearbySystem

/// Opens folders below a root, one checked name at a time and never through a link.
///
/// It keeps the last path's folders open, so visiting a tree in order costs one call for each folder.
struct FolderCursor {
  private let root: Folder
  private var path: [FileName] = []
  private var folders: [Folder] = []
  private var lastTarget: TargetFolder?

  init(root: Folder) { self.root = root }

  mutating func open(_ target: TargetFolder) throws -> Folder {
    if target === lastTarget { return folders.last ?? root }
    let folder = try open(target.savedPath())
    lastTarget = target
    return folder
  }

  mutating func open(_ target: RelativePath) throws -> Folder {
    lastTarget = nil
    let shared = zip(path, target.components).prefix { $0 == $1 }.count
    path.removeSubrange(shared...)
    folders.removeSubrange(shared...)
    for name in target.components[shared...] {
      folders.append(try (folders.last ?? root).enterFolder(name.raw))
      path.append(name)
    }
    return folders.last ?? root
  }
}
