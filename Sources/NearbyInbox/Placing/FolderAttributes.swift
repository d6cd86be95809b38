import NearbyFiles
import NearbySystem

/// The modes and times that a transfer's folders get last.
///
/// They come depth first, so each is stored as its difference from the one before: whole paths would take
/// memory by the square of a tree's depth.
struct FolderAttributes {
  private struct Step {
    /// How many names it shares with the folder before.
    let shared: Int
    let rest: [FileName]
    let attributes: AttributeChanges
  }

  private var steps: [Step] = []
  private var last: [FileName] = []

  mutating func append(_ path: RelativePath, _ attributes: AttributeChanges) {
    let shared = zip(last, path.components.dropLast()).prefix { $0 == $1 }.count
    steps.append(Step(shared: shared, rest: Array(path.components[shared...]), attributes: attributes))
    last = path.components
  }

  /// Visits each folder after all that lie in it.
  func forEachInnermostFirst(_ visit: (RelativePath, AttributeChanges) -> Void) {
    var path: [FileName] = []
    var open: [(depth: Int, attributes: AttributeChanges)] = []
    func close(deeperThan depth: Int) {
      while let folder = open.last, folder.depth > depth {
        visit(RelativePath(components: Array(path.prefix(folder.depth))), folder.attributes)
        open.removeLast()
      }
    }
    for step in steps {
      close(deeperThan: step.shared)
      path.replaceSubrange(step.shared..., with: step.rest)
      open.append((path.count, step.attributes))
    }
    close(deeperThan: 0)
  }
}

/// A mode and a time to set. Nil leaves each as it is.
struct AttributeChanges {
  let permissions: UInt16?
  let modified: Timestamp?
  /// A folder's. Their mode counts in place of the permissions.
  var traits: Traits?

  var isEmpty: Bool { permissions == nil && modified == nil }
}

extension Attributes {
  /// What a file or link that is there lacks of these. Bits that the sender's has too are not taken away for the
  /// umask's sake, as it may be the very same file.
  func changes(to held: FileStatus, in area: StagingArea) -> AttributeChanges {
    if let mode = traits?.mode {
      return AttributeChanges(
        permissions: held.kind == .link || held.mode == mode ? nil : mode,
        modified: modified == held.modified ? nil : modified)
    }
    let masked = permissions & ~area.withheldPermissions
    let hasMode = held.kind == .link || held.permissions == masked || held.permissions == permissions
    return AttributeChanges(
      permissions: hasMode ? nil : masked, modified: modified == held.modified ? nil : modified)
  }
}
