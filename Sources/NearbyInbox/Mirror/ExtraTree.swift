import NearbyFiles
import NearbySystem

/// All that lies under the names that an `ExtraFinder` has found, depth first, and which of it has to stay.
///
/// What is protected or hidden is not in it, so no sender hears of that.
struct ExtraTree {
  struct Node {
    let name: FileName
    /// Its place in `finds`.
    let find: Int32
    /// The node of the folder around it, or -1.
    let parent: Int32
    /// The first node that does not lie in it.
    var end: Int32 = 0
    let isFolder: Bool
    let size: UInt64
    let modified: Timestamp
    /// The sender wants it left, with all that it holds.
    var isKept: Bool = false
    /// Something in it stays, so it cannot go as a whole.
    var isPinned: Bool = false
  }

  let finds: [ExtraFinder.Find]
  private(set) var nodes: [Node] = []
  /// Why a node cannot go.
  private(set) var problems: [Int: String] = [:]

  private let writer: InboxWriter

  /// It blocks.
  init(_ finds: [ExtraFinder.Find], in writer: InboxWriter) throws {
    (self.finds, self.writer) = (finds, writer)
    var cursor = FolderCursor(root: writer.root)
    for (number, find) in finds.enumerated() {
      guard let folder = try? cursor.open(find.target), let mount = try? folder.inheritance().mount else {
        continue
      }
      let place = Place(
        find: Int32(number), mount: mount, folder: folder, trails: find.target.facts.protectedTrails)
      for name in find.names ?? [] {
        // Another transfer may have just saved it.
        guard let status = try? folder.status(of: name.raw),
          !writer.inbox.writers.isConfirmed(status, as: name, in: find.target)
        else { continue }
        try add(name, status, in: place)
      }
    }
  }

  /// Takes the sender's word that a node has to stay.
  mutating func keep(_ number: Int) {
    nodes[number].isKept = true
    pin(nodes[number].parent)
  }

  func extra(at number: Int) -> Extra {
    let lineage = sequence(first: nodes[number]) { $0.parent < 0 ? nil : nodes[Int($0.parent)] }
    return Extra(
      folder: finds[Int(nodes[number].find)].index,
      path: RelativePath(components: lineage.map(\.name).reversed()),
      isFolder: nodes[number].isFolder)
  }

  /// A folder that is being listed.
  private struct Place {
    let find: Int32
    let mount: UInt64
    var folder: Folder
    var trails: [ProtectedPaths.Trail]
    var node: Int32 = -1
    var depth: Int = 1
  }

  private mutating func add(_ name: FileName, _ status: FileStatus, in place: Place) throws {
    let trails = ProtectedPaths.rest(of: place.trails, through: name)
    let isFolder = status.kind == .folder
    guard nodes.count < FileLimits.entries, !writer.protected.contains(status),
      !trails.contains(where: { $0.isEmpty || !isFolder })
    else { return pin(place.node) }
    let number = nodes.count
    nodes.append(
      Node(
        name: name, find: place.find, parent: place.node, isFolder: isFolder,
        size: status.kind == .file ? status.size : 0, modified: status.modified))
    defer { nodes[number].end = Int32(nodes.count) }
    guard isFolder else { return }
    var inner = place
    (inner.trails, inner.node, inner.depth) = (
      trails + writer.protected.trails(from: status), Int32(number), place.depth + 1
    )
    do {
      inner.folder = try place.folder.openFolder(name.raw)
      guard try inner.folder.inheritance().mount == place.mount else {
        return hold(number, "it is a mount point")
      }
      guard inner.depth <= FileLimits.pathDepth else { return hold(number, "it lies too deep") }
      try addContents(of: inner)
    } catch let error as SystemError {
      hold(number, "it cannot be listed: \(error)")
    }
  }

  private mutating func addContents(of place: Place) throws {
    try Task.checkCancellation()
    for raw in try place.folder.names().sorted() {
      guard let name = try? FileName(bytes: raw.bytes) else {
        if raw != FileName.partialFolder || Self.isStaging(in: place.folder) { pin(place.node) }
        continue
      }
      if let status = try place.folder.status(of: raw) { try add(name, status, in: place) }
    }
  }

  /// Whether a folder's unfinished data may be a running transfer's. What a killed one has left goes with the folder.
  private static func isStaging(in folder: Folder) -> Bool {
    let abandoned = Leftovers.sweep(folder, now: .now).abandoned
    do {
      let names = try ignoring(.notFound) { try folder.openFolder(FileName.partialFolder).names() }
      return names?.count ?? 0 > abandoned.count
    } catch {
      return true
    }
  }

  mutating func hold(_ number: Int, _ problem: String) {
    problems[number] = problem
    pin(nodes[number].parent)
  }

  private mutating func pin(_ folder: Int32) {
    var number = Int(folder)
    while number >= 0, !exchange(&nodes[number].isPinned, with: true) { number = Int(nodes[number].parent) }
  }
}
