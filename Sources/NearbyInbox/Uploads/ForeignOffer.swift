package import NearbyFiles
package import NearbySystem

/// All that a sender of another protocol proposes, checked, with the `Offer` to get consent for.
package struct ForeignOffer: Sendable {
  /// A file or folder as the sender lists it. Folders around it need not be listed.
  package struct Item: Sendable {
    package enum Kind: Equatable, Sendable {
      /// A nil size is a stream's.
      case file(size: UInt64?)
      case folder
    }

    package let path: RelativePath
    package let kind: Kind
    /// Kept for files only.
    package let modified: Timestamp?
    /// Why the sender's name for it cannot be used. It then fails, under a stand-in for that name.
    package private(set) var refusal: String?

    /// Takes a path as the sender spells it.
    package init(named name: String, _ kind: Kind, modified: Timestamp?) {
      do {
        self.init(try RelativePath(name), kind, modified: modified)
      } catch {
        let start = String(String.UnicodeScalarView(name.unicodeScalars.prefix(60))).utf8
        let flat = start.map { $0 == 0 || $0 == BytePath.separator ? UInt8(ascii: "_") : $0 }
        self.init(RelativePath(components: [FileName(checked: Array(flat) + "…".utf8)]), .file(size: 0))
        refusal = "\(error)"
      }
    }

    package init(_ path: RelativePath, _ kind: Kind, modified: Timestamp? = nil) {
      self.path = path
      self.kind = kind
      self.modified = modified
    }
  }

  /// An entry of the tree that the items imply.
  struct Node {
    var name: FileName
    let parent: Int?
    let kind: Item.Kind
    var modified: Timestamp?

    var size: UInt64? { if case .file(let size) = kind { size } else { 0 } }
  }

  private struct Key: Hashable {
    let parent: Int?
    let name: FileName
  }

  package private(set) var offer: Offer = Offer()
  /// A secret that names the sender, if it can confirm held bytes. Its unfinished files are then kept for it.
  package var owner: String? {
    didSet { offer.isResumable = owner != nil }
  }
  /// Each folder comes before what it holds.
  private(set) var nodes: [Node] = []
  /// The node of each item.
  private(set) var itemNodes: [Int] = []
  /// The items that fail from the start.
  private(set) var refusals: [(item: Int, reason: String)] = []

  /// Two files of one path are both taken, the later under a numbered name.
  ///
  /// - Throws: `limitExceeded` for too many entries or too long a text, `tooLarge` for absurd sizes,
  ///   `invalidArgument` when no name can be used.
  package init(_ items: [Item], text: String? = nil) throws { try self.init(items, text: text) { $0 } }

  /// Checks a sender's list one entry at a time, since parsed paths take far more memory than their text.
  package init<Listed>(_ list: [Listed], text: String?, check: (Listed) throws -> Item) throws {
    guard text?.utf8.count ?? 0 <= FileLimits.textBytes else {
      throw NearbyError(
        .limitExceeded, "the text is longer than \(FileLimits.textBytes >> 10) KiB; send it as a file")
    }
    offer.text = text
    offer.byteCount = 0
    offer.isResumable = false
    var folders: [Key: Int] = [:]
    for listed in list {
      let item = try check(listed)
      var parent: Int?
      for name in item.path.components.dropLast(item.kind == .folder ? 0 : 1) {
        let key = Key(parent: parent, name: name)
        parent = try folders[key] ?? add(Node(name: name, parent: parent, kind: .folder))
        folders[key] = parent
      }
      if item.kind != .folder, let name = item.path.components.last {
        parent = try add(Node(name: name, parent: parent, kind: item.kind, modified: item.modified))
      }
      guard let parent else { throw NearbyError(.invalidArgument, "a path is empty") }
      if let reason = item.refusal { refusals.append((itemNodes.count, reason)) }
      itemNodes.append(parent)
    }
    if let first = refusals.first, refusals.count == list.count {
      throw NearbyError(.invalidArgument, first.reason)
    }
    separateNamesakes(besides: folders.keys)
    let names = nodes.filter { $0.parent == nil }.map(\.name)
    offer.names = Array(names.prefix(FileLimits.offeredNames))
    offer.otherNameCount = names.count - offer.names.count
  }

  /// Its depth counts for nothing, as the folder is given with it.
  func entry(at index: Int) -> Entry {
    let node = nodes[index]
    let isFolder = node.kind == .folder
    return Entry(
      index: index, depth: 0, name: node.name, kind: isFolder ? .folder : .file(size: node.size),
      attributes: isFolder ? .ofPlainFolder : Attributes(permissions: 0o666, modified: node.modified))
  }

  func path(of node: Int) -> RelativePath {
    RelativePath(components: sequence(first: node) { nodes[$0].parent }.reversed().map { nodes[$0].name })
  }

  private mutating func add(_ node: Node) throws -> Int {
    guard nodes.count < InboxLimits.foreignEntries else {
      throw NearbyError(
        .limitExceeded,
        "there are more than \(InboxLimits.foreignEntries) files and folders; send them in parts")
    }
    guard node.size ?? 0 <= FileLimits.bytes - offer.dataByteCount else {
      throw NearbyError(.tooLarge, "the files are larger than 4 EiB together")
    }
    if node.kind == .folder { offer.folderCount += 1 } else { offer.fileCount += 1 }
    offer.dataByteCount += node.size ?? 0
    offer.byteCount = node.size == nil ? nil : offer.byteCount.map { _ in offer.dataByteCount }
    nodes.append(node)
    return nodes.count - 1
  }

  /// Phones often hold several files called `image.jpg`.
  private mutating func separateNamesakes(besides folders: some Sequence<Key>) {
    var taken = Set(folders)
    let namesakes = nodes.indices.filter {
      nodes[$0].kind != .folder && !taken.insert(Key(parent: nodes[$0].parent, name: nodes[$0].name)).inserted
    }
    var lastNumbers: [Key: Int] = [:]
    for index in namesakes {
      let key = Key(parent: nodes[index].parent, name: nodes[index].name)
      repeat {
        lastNumbers[key, default: 1] += 1
        nodes[index].name = key.name.numbered(lastNumbers[key, default: 1])
      } while !taken.insert(Key(parent: key.parent, name: nodes[index].name)).inserted
    }
  }
}
