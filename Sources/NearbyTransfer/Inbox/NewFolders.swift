/// The folders that a transfer has made, whose attributes are set last.
///
/// They come depth first, so each is stored as its difference from the one before: whole paths would take
/// memory by the square of a tree's depth.
struct NewFolders {
  private struct Step {
    /// How many names it shares with the folder before.
    let shared: Int
    let rest: [FileName]
    let attributes: Attributes
  }

  private var steps: [Step] = []
  private var last: [FileName] = []

  mutating func append(_ path: RelativePath, _ attributes: Attributes) {
    let shared = zip(last, path.components.dropLast()).prefix { $0 == $1 }.count
    steps.append(Step(shared: shared, rest: Array(path.components[shared...]), attributes: attributes))
    last = path.components
  }

  /// Visits each folder after all that lie in it.
  func forEachInnermostFirst(_ visit: (RelativePath, Attributes) -> Void) {
    var path: [FileName] = []
    var open: [(depth: Int, attributes: Attributes)] = []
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
