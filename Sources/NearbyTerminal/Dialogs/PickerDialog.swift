/// A picker being used: arrows move, typing filters, Space marks one and `*` all, Enter chooses and Escape gives up.
///
/// Rows keep their places as others come and go. If the highlighted row leaves, nothing is highlighted
/// until the user moves, so that an Enter already on its way cannot choose a neighbour.
struct PickerDialog<Value: Sendable>: Dialog {
  let picker: Picker
  private(set) var items: [PickerItem<Value>] = []
  private(set) var highlighted: String?
  private(set) var marked: Set<String> = []
  private(set) var filter: LineEditor = LineEditor()
  /// Why the last key did nothing.
  private(set) var complaint: TerminalText?

  init(_ picker: Picker) {
    self.picker = picker
  }

  var allowsSeveral: Bool { picker.maximum > 1 }

  /// The rows that match the filter.
  var visible: [PickerItem<Value>] {
    let words = filter.text.lowercased().split(separator: " ").map(Array.init)
    return items.filter { item in
      let text = Array("\(item.title.plain) \(item.detail.plain)".lowercased())
      return words.allSatisfy { word in text.indices.contains { text[$0...].starts(with: word) } }
    }
  }

  mutating func replaceItems(with latest: [PickerItem<Value>]) {
    var unplaced = Dictionary(latest.map { ($0.id, $0) }) { first, _ in first }
    marked.formIntersection(unplaced.keys)
    let placed = (items + latest).compactMap { unplaced.removeValue(forKey: $0.id) }
    items = placed.filter { !$0.isUnlikely } + placed.filter(\.isUnlikely)
    if highlighted == nil { highlighted = visible.first { !$0.isUnlikely || !filter.text.isEmpty }?.id }
  }

  mutating func press(_ key: Key) -> Result<[Value], ConsoleError>? {
    complaint = nil
    switch key {
    case .enter: return choose().map { .success($0) }
    case .endOfInput: return .failure(.endOfInput)
    case .escape where filter.text.isEmpty: return .failure(.dismissed)
    case .up: move(by: -1)
    case .down: move(by: 1)
    case .pageUp: move(by: -TerminalLimits.pickerRows)
    case .pageDown: move(by: TerminalLimits.pickerRows)
    case .home: highlighted = visible.first?.id
    case .end: highlighted = visible.last?.id
    case .tab where allowsSeveral, .text(" ") where allowsSeveral: toggleMark()
    case .text("*") where allowsSeveral: toggleAll()
    case .text, .backspace, .eraseWord, .eraseLine, .escape:
      filter.press(key == .escape ? .eraseLine : key)
      if position == nil { highlighted = visible.first?.id }
    default: break
    }
    return nil
  }

  /// Where the highlighted row stands among the visible ones.
  var position: Int? { visible.firstIndex { $0.id == highlighted } }

  private mutating func move(by rows: Int) {
    let visible = visible
    guard !visible.isEmpty else { return }
    highlighted = visible[position.map { min(max(0, $0 + rows), visible.count - 1) } ?? 0].id
  }

  private mutating func toggleMark() {
    guard position != nil, let highlighted, marked.remove(highlighted) == nil else { return }
    if marked.count < picker.maximum {
      marked.insert(highlighted)
    } else {
      complaint = "Choose at most \(picker.maximum)."
    }
  }

  /// Marks the rows that match the filter, or unmarks them if all are marked.
  private mutating func toggleAll() {
    let all = marked.union(visible.map(\.id))
    if all == marked {
      marked.subtract(visible.map(\.id))
    } else if all.count <= picker.maximum {
      marked = all
    } else {
      complaint = "Choose at most \(picker.maximum)."
    }
  }

  private mutating func choose() -> [Value]? {
    let chosen =
      marked.isEmpty ? visible.filter { $0.id == highlighted } : items.filter { marked.contains($0.id) }
    if chosen.count >= picker.minimum { return chosen.map(\.value) }
    if picker.minimum > 1 {
      complaint = "Mark at least \(picker.minimum) with Space."
    } else if !visible.isEmpty {
      let choice = highlighted == nil ? "Choose one" : "That one has left. Choose another"
      complaint = "\(choice) with the arrow keys."
    }
    return nil
  }
}
