/// Arranges the bars of a group's members under their total.
///
///     photos to 24 receivers: 9 done, 1 failed
///     ━━━━━━━━━━━━━━━━━━━━╸─────────   68%  8.01/11.8 GB  98.2 MB/s      39s left
///     ✓ lab-1  done                            lab-13 ━━━━━━━━━━━━━━╸────────  61%
///     ✗ lab-2  declined                        lab-14 waiting, code 412 907
///
/// Members keep their order, in as few columns as will hold them. Where none will, those that are done give way.
struct GroupLayout {
  private static let gap: Int = 2
  private static let narrowestCell: Int = 24
  /// From this width on, a cell has room for the speed and the time left.
  private static let wideCell: Int = 60

  let canvas: Canvas
  let members: [ProgressState]

  /// Of the members that have not failed, as a bar of its own.
  var total: ProgressState {
    let counts = [(ProgressState.Membership.Outcome.success, "done"), (.failure, "failed")].compactMap {
      outcome, word in
      let count = members.count { $0.membership?.outcome == outcome }
      return count > 0 ? "\(count) \(word)" : nil
    }
    let title = members.first?.membership?.group ?? ""
    var total = ProgressState(
      title: counts.isEmpty ? title : "\(title): \(counts.joined(separator: ", "))", totalBytes: 0)
    for member in members where member.membership?.outcome != .failure {
      total.doneBytes &+= member.doneBytes
      total.totalBytes = member.totalBytes.flatMap { size in total.totalBytes.map { $0 &+ size } }
      if member.status == nil { total.bytesPerSecond += member.bytesPerSecond }
    }
    if total.totalBytes == 0 { total.totalBytes = nil }
    return total
  }

  func lines(rows: Int) -> [TerminalText] {
    guard rows > 0, !members.isEmpty else { return [] }
    let width = min(canvas.columns, TerminalLimits.widestBar)
    let mostColumns = max(1, (width + Self.gap) / (Self.narrowestCell + Self.gap))
    let columns = min((members.count + rows - 1) / rows, mostColumns)
    let cellWidth = max(1, (width + Self.gap) / columns - Self.gap)
    var shown = members
    if members.count > rows * columns {
      shown = Array(members.filter { $0.membership?.outcome != .success }.prefix(rows * columns - 1))
    }
    let nameWidth = min(members.map(\.title.width).max() ?? 0, cellWidth * 2 / 5)
    var cells = shown.map { cell(for: $0, nameWidth: nameWidth, width: cellWidth) }
    if shown.count < members.count { cells.append("  \("and \(members.count - shown.count) more", .dim)") }
    let height = (cells.count + columns - 1) / columns
    return (0..<height).map { row in
      let parts = stride(from: row, to: cells.count, by: height).map { cells[$0].prefix(columns: cellWidth) }
      let padded = parts.dropLast().map { $0.padded(to: cellWidth + Self.gap) }
      return TerminalText(joining: padded + parts.suffix(1), separator: "")
    }
  }

  private func cell(for member: ProgressState, nameWidth: Int, width: Int) -> TerminalText {
    let (outcome, gauge) = (member.membership?.outcome, member.overall)
    let mark = outcome.map { $0 == .success ? canvas.symbols.success : canvas.symbols.failure } ?? " "
    let start = mark + " " + canvas.shortened(member.title, to: nameWidth).padded(to: nameWidth + 1)
    let room = max(0, width - start.width)
    if let status = member.status {
      let isUnderWay = outcome == nil && member.doneBytes > 0
      let text = isUnderWay ? "\(gauge.percent ?? gauge.amount) \(status)" : status
      let style: TextStyle = outcome == .failure ? .failure : isUnderWay ? .warning : .dim
      return start + canvas.shortened(text, to: room).styled(style)
    }
    var figures = TerminalText(safe: " " + (gauge.percent ?? gauge.amount)).rightAligned(to: 5)
    if width >= Self.wideCell {
      figures += TerminalText(safe: gauge.rate ?? "").rightAligned(to: 11)
      figures += TerminalText(safe: gauge.timeLeft ?? "").rightAligned(to: 14)
    }
    return start + gauge.bar(width: max(0, room - figures.width), style: .accent, symbols: canvas.symbols)
      + figures
  }
}
