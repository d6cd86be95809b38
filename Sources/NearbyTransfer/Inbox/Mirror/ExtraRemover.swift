import NearbySystem

/// Moves to the trash the extras that nothing holds back: each folder with one rename, where all of it may go.
/// In a preview it only names them. It blocks.
struct ExtraRemover {
  /// What became of a node, and of those that went with it.
  struct Step {
    let nodes: Range<Int>
    let status: FileResult.Status
    var reason: String?
  }

  private let tree: ExtraTree
  private let writer: InboxWriter
  private var cursor: FolderCursor
  private var position: Int = 0
  /// The folders that the first few moves have changed.
  private var changed: [Folder] = []

  init(_ tree: ExtraTree, in writer: InboxWriter) {
    (self.tree, self.writer) = (tree, writer)
    cursor = FolderCursor(root: writer.root)
  }

  /// Deals with the next node that is neither kept nor pinned. Nil at the end.
  mutating func next() throws -> Step? {
    while position < tree.nodes.count {
      try Task.checkCancellation()
      let (number, node) = (position, tree.nodes[position])
      let problem = tree.problems[number]
      position = node.isKept || problem != nil || !node.isPinned ? Int(node.end) : number + 1
      if node.isKept { continue }
      if let problem { return failure(of: number, problem) }
      if node.isPinned { continue }
      guard writer.intent == .mirror else { return Step(nodes: number..<position, status: .extra) }
      do {
        guard try remove(number) else { continue }
        return Step(nodes: number..<position, status: .removed)
      } catch let error as SystemError {
        return failure(of: number, "it cannot be moved to the trash: \(error)")
      }
    }
    return nil
  }

  /// Puts the moves on the disk.
  func flush() throws {
    guard writer.inbox.options.flushes else { return }
    do {
      if changed.count > InboxLimits.singleFlushes, writer.rootArea.isNative {
        return try writer.root.flushFileSystem()
      }
      for folder in changed { try folder.flushNames() }
    } catch {
      throw writer.failure(error)
    }
  }

  private func failure(of number: Int, _ problem: String) -> Step {
    Step(
      nodes: number..<number + 1, status: .failed,
      reason: "only the receiver has it, and it stays: \(problem)")
  }

  /// Returns false if it has gone meanwhile, or is no longer what the sender was asked about.
  private mutating func remove(_ number: Int) throws -> Bool {
    let node = tree.nodes[number]
    let path = tree.finds[Int(node.find)].target.savedPath().appending(tree.extra(at: number).path)
    let outer = RelativePath(components: path.components.dropLast())
    guard let folder = try ignoring(.notFound, from: { try cursor.open(outer) }),
      let status = try folder.status(of: node.name.raw), (status.kind == .folder) == node.isFolder
    else { return false }
    let place = try writer.inbox.writers.unlocking.withLock { _ in
      try folder.whileWritable { try writer.trash.take(node.name, from: folder, at: outer) }
    }
    if changed.count <= InboxLimits.singleFlushes { changed += [place, folder] }
    if node.isFolder { writer.stamps?.forget(allIn: path) }
    return true
  }
}
