/// A row of a tree that the user walks.
package protocol TreeItem: Hashable, Sendable {
  /// Its name, which is untrusted.
  var label: [UInt8] { get }
  var isFolder: Bool { get }
  /// Asked for only while the row is on the screen.
  var detail: TerminalText { get }
}

/// A folder's items, made ready to be shown and filtered.
struct TreeListing<Item: TreeItem>: Sendable {
  /// Nil at the top.
  let folder: Item?
  /// Folders first, then by name. Nil when the folder could not be listed.
  private(set) var items: [Item]?
  /// The names in lower case.
  private(set) var keys: [[UInt8]] = []

  init(of folder: Item?, _ listed: [Item]?) {
    self.folder = folder
    guard let listed else { return }
    let (keys, isFolder) = (listed.map { Self.key(for: $0.label) }, listed.map(\.isFolder))
    let order = listed.indices.sorted {
      isFolder[$0] == isFolder[$1] ? keys[$0].lexicographicallyPrecedes(keys[$1]) : isFolder[$0]
    }
    (items, self.keys) = (order.map { listed[$0] }, order.map { keys[$0] })
  }

  static func key(for name: [UInt8]) -> [UInt8] {
    Array(String(decoding: name, as: UTF8.self).lowercased().utf8)
  }
}

/// A tree being walked: arrows move, open and go back, typing filters, Space marks, and Enter chooses.
///
/// Only a change of the filter looks at every row, so a folder's size does not slow the other keys.
struct TreeDialog<Item: TreeItem>: Dialog {
  /// One open folder.
  struct Level {
    var listing: TreeListing<Item>
    var filter: LineEditor = LineEditor()
    /// The indices of the items that match the filter.
    var visible: [Int] = []
    /// Of the highlighted row, among the visible ones.
    var position: Int = 0

    var highlighted: Item? { visible.isEmpty ? nil : listing.items?[visible[position]] }

    mutating func applyFilter() {
      let words = TreeListing<Item>.key(for: Array(filter.text.utf8)).split(separator: UInt8(ascii: " "))
      visible = listing.keys.indices.filter { index in
        let key = listing.keys[index]
        return words.allSatisfy { word in key.indices.contains { key[$0...].starts(with: word) } }
      }
      position = 0
    }
  }

  let name: String
  /// What choosing does, as one word.
  let verb: String
  /// The folders above `level`, outermost first.
  private(set) var outer: [Level] = []
  private(set) var level: Level
  /// No two have one name, since they will lie side by side.
  private(set) var marked: [Item] = []
  /// Why the last key did nothing.
  private(set) var complaint: TerminalText?

  private let maximum: Int
  private let askForListing: @Sendable (Item) -> Void

  init(
    _ top: [Item], named name: String, verb: String, maximum: Int,
    askForListing: @escaping @Sendable (Item) -> Void
  ) {
    (self.name, self.verb, self.maximum, self.askForListing) = (name, verb, maximum, askForListing)
    level = Level(listing: TreeListing(of: nil, top))
    level.applyFilter()
  }

  /// Whether Enter opens the highlighted row, rather than ending the dialog.
  var entersFolder: Bool { level.highlighted.map { $0.isFolder && !marked.contains($0) } ?? false }

  /// Shows a listing that was asked for, unless the user has gone elsewhere.
  mutating func take(_ listing: TreeListing<Item>) {
    guard listing.folder == level.listing.folder, level.listing.items == nil else { return }
    guard listing.items != nil else { return goBack() }
    level.listing = listing
    level.applyFilter()
  }

  mutating func press(_ key: Key) -> Result<[Item], ConsoleError>? {
    complaint = nil
    switch key {
    case .right,
      .enter where entersFolder:
      open()
    case .enter where level.listing.items != nil:
      let chosen = marked.isEmpty ? level.highlighted.map { [$0] } : marked
      return chosen.map { .success($0) }
    case .endOfInput: return .failure(.endOfInput)
    case .escape where level.filter.text.isEmpty: return .failure(.dismissed)
    case .left,
      .backspace where level.filter.text.isEmpty:
      goBack()
    case .up: move(by: -1)
    case .down: move(by: 1)
    case .pageUp: move(by: -TerminalLimits.treeRows)
    case .pageDown: move(by: TerminalLimits.treeRows)
    case .home: move(by: -level.visible.count)
    case .end: move(by: level.visible.count)
    case .tab, .text(" "): toggleMark()
    case .text, .backspace, .eraseWord, .eraseLine, .escape:
      level.filter.press(key == .escape ? .eraseLine : key)
      level.applyFilter()
    default: break
    }
    return nil
  }

  private mutating func move(by rows: Int) {
    level.position = max(0, min(level.position + rows, level.visible.count - 1))
  }

  private mutating func open() {
    guard let folder = level.highlighted, folder.isFolder else { return }
    outer.append(level)
    level = Level(listing: TreeListing(of: folder, nil))
    askForListing(folder)
  }

  private mutating func goBack() { level = outer.popLast() ?? level }

  private mutating func toggleMark() {
    guard let item = level.highlighted else { return }
    if let index = marked.firstIndex(of: item) {
      marked.remove(at: index)
    } else if marked.contains(where: { $0.label == item.label }) {
      complaint = "Another of that name is marked."
    } else if marked.count == maximum {
      complaint = "Mark at most \(maximum), or the folder."
    } else {
      marked.append(item)
    }
  }
}
