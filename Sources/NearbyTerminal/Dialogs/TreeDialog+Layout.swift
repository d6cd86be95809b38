extension TreeDialog {
  ///     attic/films/  2 of 40 · 1 marked
  ///       ○ extras/      folder  2025-01-31 18:00
  ///     ❯ ● heat.mkv    4.50 GB  2025-01-31 18:00
  ///     enter fetch · space mark · left back · esc cancel · type to filter
  func lines(on canvas: Canvas) -> [TerminalText] {
    let height = max(1, min(TerminalLimits.treeRows, canvas.rows - 2))
    let first = max(0, min(level.position - height / 2, level.visible.count - height))
    let shown = level.visible.dropFirst(first).prefix(height).compactMap { level.listing.items?[$0] }
    var rows = shown.map { row(for: $0, on: canvas) }
    if rows.isEmpty {
      let text: TerminalText =
        level.listing.items.map { $0.isEmpty ? "Nothing is here" : "Nothing matches" }
        ?? "Listing" + canvas.symbols.ellipsis
      rows = ["  " + text.styled(.dim)]
    }
    return [heading(on: canvas)] + rows + [footer(on: canvas)]
  }

  private func heading(on canvas: Canvas) -> TerminalText {
    var notes: [TerminalText] =
      level.visible.isEmpty ? [] : ["\(level.position + 1) of \(level.visible.count)"]
    if !marked.isEmpty { notes.append("\(marked.count) marked") }
    let folders = (outer + [level]).compactMap(\.listing.folder)
    let path: TerminalText = folders.reduce("\(name)/") { $0 + "\(bytes: $1.label)/" }
    var line = canvas.shortened(path, to: canvas.columns / 2).styled(.bold)
    if !level.filter.text.isEmpty { line = level.filter.line(after: line + " ", on: canvas) }
    return line + "  " + TerminalText(joining: notes, separator: canvas.symbols.separator).styled(.dim)
  }

  private func row(for item: Item, on canvas: Canvas) -> TerminalText {
    let (symbols, isHighlighted) = (canvas.symbols, item == level.highlighted)
    let style: TextStyle = isHighlighted ? .accent : item.isFolder ? .bold : .plain
    let mark = marked.contains(item) ? symbols.marked.styled(.success) : symbols.unmarked.styled(.dim)
    let start = (isHighlighted ? symbols.pointer : " ").styled(style) + " " + mark + " "
    let detail = item.detail
    // On a narrow screen the name wins.
    let room = min(canvas.columns, TerminalLimits.treeColumns) - start.width
    let width = max(room - detail.width - 2, room / 2)
    let label: TerminalText = "\(bytes: item.label)" + (item.isFolder ? "/" : "")
    return start + canvas.shortened(label, to: width).styled(style).padded(to: width + 1)
      + detail.styled(.dim)
  }

  private func footer(on canvas: Canvas) -> TerminalText {
    if let complaint { return complaint.styled(.warning) }
    var hints: [TerminalText] = ["enter \(entersFolder ? "open" : verb)", "space mark"]
    if !outer.isEmpty { hints.append("left back") }
    return canvas.fitting(hints: hints + ["type to filter", "esc cancel"])
  }
}
