package import NearbyFiles
import NearbySystem

/// What only the inbox has in a mirror's folders, numbered from 0. All that the sender does not keep goes to the trash:
/// each folder with one rename, where all of it may go. In a preview, or past the limit, it is only named. It blocks.
package final class Extras {
  private var tree: ExtraTree
  private let writer: InboxWriter
  private let census: Census?
  private let copy: WatchedCopy?
  private var removes: Bool = false
  private var cursor: FolderCursor
  private var position: Int = 0
  /// The folders that the first few moves have changed.
  private var changed: [Folder] = []

  /// Nil if there are none.
  init?(_ finds: [ExtraFinder.Find], in writer: InboxWriter, census: Census?, copy: WatchedCopy?) throws {
    (self.census, self.copy) = (census, copy)
    var cursor = FolderCursor(root: writer.root)
    for find in finds {
      if find.names == nil {
        writer.reporter.notice("'\(find.target.savedPath())' cannot be listed, so nothing in it is removed")
      }
      // Every file has arrived, so what the sender's broken runs left here will never be resumed.
      guard find.holdsPartials, writer.rules.isCarriedOut, let folder = try? cursor.open(find.target) else {
        continue
      }
      writer.inbox.writers.unlocking.withLock { _ in
        _ = try? folder.whileWritable { writer.rootArea.discardAbandoned(in: folder) }
      }
    }
    (tree, self.writer, self.cursor) = (try ExtraTree(finds, in: writer), writer, cursor)
    if tree.nodes.isEmpty { return nil }
  }

  package var count: Int { tree.nodes.count }

  package subscript(number: Int) -> Extra { tree.extra(at: number) }

  /// Takes the sender's word that one has to stay, with all that it holds.
  package func keep(_ number: Int) { tree.keep(number) }

  /// Takes the sender's word that the others may go, within a limit.
  package func release(under limit: RemovalLimit) {
    guard let census else { return }
    let isInGit = tree.finds.map { $0.target.sentPath().components.contains(where: \.isOfGit) }
    var number = 0
    while number < tree.nodes.count {
      let node = tree.nodes[number]
      guard !node.isKept, !node.name.isOfGit, !isInGit[Int(node.find)] else {
        number = Int(node.end)
        continue
      }
      if !node.isFolder,
        census.count(extraOf: node.size, modified: node.modified, below: tree.finds[Int(node.find)].index)
          == .awaited
      {
        tree.hold(number, "it has moved, and has not arrived under its new name")
      }
      number += 1
    }
    removes = !census.holds(under: limit)
  }

  /// Deals with the next that is not held back, and reports it and those that went with it. At the end it puts the
  /// moves on the disk, and returns nil.
  package func removeNext() throws -> (numbers: Range<Int>, outcome: Outcome)? {
    while position < tree.nodes.count {
      try Task.checkCancellation()
      let (number, node) = (position, tree.nodes[position])
      var problem = tree.problems[number]
      position = node.isKept || problem != nil || !node.isPinned ? Int(node.end) : number + 1
      if node.isKept || (node.isPinned && problem == nil) { continue }
      do {
        if problem == nil, removes, try !remove(number) { continue }
      } catch let error as SystemError {
        problem = "it cannot be moved to the trash: \(error)"
      }
      let outcome =
        problem.map { Outcome(.failed, reason: "only the receiver has it, and it stays: \($0)") }
        ?? Outcome(removes ? .removed : .extra)
      let numbers = number..<(problem == nil ? position : number + 1)
      let folder = tree.finds[Int(node.find)].target.sentPath()
      for number in numbers { writer.reporter.report(self[number], outcome, in: folder) }
      return (numbers, outcome)
    }
    try flush()
    return nil
  }

  private func flush() throws {
    try writer.settleTrash()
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

  /// Returns false if it has gone meanwhile, or is no longer what the sender was asked about.
  private func remove(_ number: Int) throws -> Bool {
    let node = tree.nodes[number]
    guard let (thing, provenance) = try look(at: number..<Int(node.end)),
      (thing.status.kind == .folder) == node.isFolder,
      case .remove(let disposal) = writer.rules.fate(ofExtra: provenance)
    else { return false }
    let (folder, trash) = (try cursor.open(thing.folder), tree.finds[Int(node.find)].target.facts.trash)
    try writer.inbox.writers.unlocking.withLock { _ in
      try folder.whileWritable { try trash.take(thing, from: folder, disposal, reason: .removed) }
    }
    if changed.count <= InboxLimits.singleFlushes { changed.append(folder) }
    copy?.forget(thing.folder.appending(node.name))
    if node.isFolder {
      writer.stamps?.forget(allIn: thing.folder.appending(node.name))
    } else {
      writer.fileRecord?.forget(node.name, in: thing.folder)
    }
    return true
  }

  /// The first of `numbers`, which holds the others. It is the sender's copy only if every file among them is.
  private func look(at numbers: Range<Int>) throws -> (TrashedThing, Provenance)? {
    var whole: TrashedThing?
    for number in numbers where whole == nil || !tree.nodes[number].isFolder {
      let node = tree.nodes[number]
      let path = tree.finds[Int(node.find)].target.savedPath().appending(self[number].path)
      let outer = RelativePath(components: path.components.dropLast())
      guard
        let status = try ignoring(
          .notFound, .accessDenied, from: { try cursor.open(outer).status(of: node.name.raw) }) ?? nil
      else { return whole.map { ($0, .unknown) } }
      let (provenance, since) = writer.provenance(of: status, named: node.name, in: outer, stamp: .none)
      let thing = TrashedThing(name: node.name, folder: outer, status, since: since, isOwn: false)
      if whole == nil { whole = thing } else { whole?.add(thing) }
      guard node.isFolder || provenance == .sendersCopy else { return whole.map { ($0, provenance) } }
    }
    whole?.isOwn = true
    return whole.map { ($0, .sendersCopy) }
  }
}
