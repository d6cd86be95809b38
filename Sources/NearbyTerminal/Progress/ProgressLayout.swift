/// Arranges progress bars on a canvas.
///
///     Sending photos to laptop                                       3 of 120 files
///     ━━━━━━━━━━━━━╸──────────────────   42%    215/512 MB  98.2 MB/s       4s left
///       IMG_2041.jpg        ━━━━━━━───   75%  15.0/20.0 MB                  1s left
///
/// Columns depend on the canvas alone, so figures stay in place as they change. A narrow canvas loses
/// figures, the least telling first; a low one gives each transfer a single row.
struct ProgressLayout {
  /// A column of figures, listed from the last to be given up to the first.
  private enum Figure: CaseIterable {
    case percent, rate, timeLeft, amount

    var width: Int {
      switch self {
      case .percent: 4
      case .rate: 9
      case .timeLeft, .amount: 12
      }
    }
  }

  private static let gap: Int = 2
  private static let shortestBar: Int = 10

  private let canvas: Canvas
  private let width: Int
  private let figures: [Figure]
  /// The columns to the left of the figures.
  private let barWidth: Int

  init(canvas: Canvas) {
    self.canvas = canvas
    width = min(canvas.columns, TerminalLimits.widestBar)
    var left = width
    let kept = Figure.allCases.prefix { figure in
      guard left - figure.width - Self.gap >= (figure == .percent ? 0 : Self.shortestBar) else {
        return false
      }
      left -= figure.width + Self.gap
      return true
    }
    figures = [Figure.percent, .amount, .rate, .timeLeft].filter(kept.contains)
    barWidth = left
  }

  func lines(for states: [ProgressState]) -> [TerminalText] {
    guard canvas.rows > 0 else { return [] }
    if states.contains(where: { $0.membership != nil }) {
      let group = GroupLayout(canvas: canvas, members: states)
      let head = canvas.rows > 2 ? block(for: group.total) : [singleRow(for: group.total)]
      return head + group.lines(rows: canvas.rows - head.count)
    }
    if states.count * 3 <= canvas.rows { return states.flatMap(block) }
    if states.count <= canvas.rows { return states.map(singleRow) }
    let shown = states.prefix(canvas.rows - 1)
    let rest: TerminalText = "and \(states.count - shown.count) more"
    return shown.map(singleRow) + [rest.styled(.dim).prefix(columns: width)]
  }

  private func block(for state: ProgressState) -> [TerminalText] {
    let bar = state.overall.bar(width: barWidth, style: barStyle(for: state), symbols: canvas.symbols)
    var lines = [heading(for: state), row(bar, for: state)]
    if let file = state.currentFile, state.totalFiles != 1 {
      let gauge = Gauge(
        done: file.doneBytes, total: file.totalBytes,
        bytesPerSecond: state.status == nil ? state.bytesPerSecond : 0)
      let start = labelledBar("  " + file.name, gauge: gauge, style: .plain)
      lines.append((start + columns(figures, of: gauge)).styled(.dim))
    }
    return lines
  }

  private func heading(for state: ProgressState) -> TerminalText {
    var note = TerminalText(safe: state.fileCount ?? "", style: .dim)
    if note.width > width / 3 { note = "" }
    if let status = state.status, !fits(status) {
      note = canvas.shortened(status, to: width / 2).styled(.warning)
    }
    guard !note.isEmpty else { return canvas.shortened(state.title, to: width) }
    return canvas.shortened(state.title, to: width - note.width - Self.gap).padded(to: width - note.width)
      + note
  }

  private func singleRow(for state: ProgressState) -> TerminalText {
    row(labelledBar(state.title, gauge: state.overall, style: barStyle(for: state)), for: state)
  }

  private func row(_ start: TerminalText, for state: ProgressState) -> TerminalText {
    guard let status = state.status else { return start + columns(figures, of: state.overall) }
    let line = start + columns(figures.filter { $0 == .percent || $0 == .amount }, of: state.overall)
    return fits(status) ? line + .spaces(Self.gap) + status.flattened.styled(.warning) : line
  }

  /// Whether a status fits where the rate and the time left would be.
  private func fits(_ status: TerminalText) -> Bool {
    let room = figures.filter { $0 == .rate || $0 == .timeLeft }.reduce(0) { $0 + $1.width + Self.gap }
    return status.width + Self.gap <= room
  }

  private func labelledBar(_ label: TerminalText, gauge: Gauge, style: TextStyle) -> TerminalText {
    guard barWidth >= 3 * Self.shortestBar else {
      return canvas.shortened(label, to: barWidth).padded(to: barWidth)
    }
    let length = barWidth / 3
    return canvas.shortened(label, to: barWidth - length - 1).padded(to: barWidth - length)
      + gauge.bar(width: length, style: style, symbols: canvas.symbols)
  }

  private func barStyle(for state: ProgressState) -> TextStyle {
    state.status == nil ? .accent : .warning
  }

  private func columns(_ figures: [Figure], of gauge: Gauge) -> TerminalText {
    figures.reduce(into: "") { line, figure in
      let text: String? =
        switch figure {
        case .percent: gauge.percent
        case .amount: gauge.amount
        case .rate: gauge.rate
        case .timeLeft: gauge.timeLeft
        }
      line += TerminalText(safe: text ?? "").rightAligned(to: figure.width + Self.gap)
    }
  }
}
