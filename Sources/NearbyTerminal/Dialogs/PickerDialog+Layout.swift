extension PickerDialog {
  ///     Send to
  ///     ❯ ● laptop     3f2a91c0 · 192.168.1.20
  ///       ○ workshop   88d0c1e7 · 192.168.1.31
  ///     ↑↓ move · space mark · enter choose · esc cancel · type to filter · * mark all
  func lines(on canvas: Canvas) -> [TerminalText] {
    let visible = visible
    let height = max(1, min(TerminalLimits.pickerRows, canvas.rows - 2))
    let first = max(0, min((position ?? 0) - height / 2, visible.count - height))
    let titleWidth = min(items.map(\.title.width).max() ?? 0, canvas.columns * 2 / 3)
    var rows = visible.dropFirst(first).prefix(height).map {
      row(for: $0, titleWidth: titleWidth, on: canvas)
    }
    if rows.isEmpty {
      let text = items.isEmpty ? picker.placeholder + canvas.symbols.ellipsis : "Nothing matches"
      rows = ["  " + text.styled(.dim)]
    }
    return [heading(hiddenRows: visible.count - height, on: canvas)] + rows + [footer(on: canvas)]
  }

  private func heading(hiddenRows: Int, on canvas: Canvas) -> TerminalText {
    var notes: [TerminalText] = []
    if !marked.isEmpty { notes.append("\(marked.count) marked") }
    if hiddenRows > 0 { notes.append("\(hiddenRows) more") }
    var line = canvas.shortened(picker.title, to: canvas.columns).styled(.bold)
    if !filter.text.isEmpty { line = filter.line(after: line + " ", on: canvas) }
    if !notes.isEmpty {
      line += "  " + TerminalText(joining: notes, separator: canvas.symbols.separator).styled(.dim)
    }
    return line
  }

  private func row(for item: PickerItem<Value>, titleWidth: Int, on canvas: Canvas) -> TerminalText {
    let symbols = canvas.symbols
    let style: TextStyle = item.id == highlighted ? .accent : .plain
    var line = (item.id == highlighted ? symbols.pointer : " ").styled(style) + " "
    if allowsSeveral {
      line +=
        (marked.contains(item.id) ? symbols.marked.styled(.success) : symbols.unmarked.styled(.dim)) + " "
    }
    line += canvas.shortened(item.title, to: titleWidth).styled(style).padded(to: titleWidth + 2)
    return line + canvas.shortened(item.detail, to: canvas.columns - line.width).styled(.dim)
  }

  private func footer(on canvas: Canvas) -> TerminalText {
    if let complaint { return complaint.styled(.warning) }
    var hints: [TerminalText] = [
      "\(canvas.symbols.arrowKeys) move", "enter choose", "esc cancel", "type to filter",
    ]
    if allowsSeveral { hints = [hints[0], "space mark"] + hints.dropFirst() + ["* mark all"] }
    return canvas.fitting(hints: hints)
  }
}
