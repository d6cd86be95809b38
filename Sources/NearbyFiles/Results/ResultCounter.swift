/// The result of each entry, and the summary that they add up to. A later run may revise a result.
struct ResultCounter {
  /// As much of an outcome as is kept for every entry.
  typealias Standing = (status: FileResult.Status, marks: Outcome.Marks)

  var summary: TransferSummary = TransferSummary()
  private(set) var settledCount: Int = 0
  private var standings: [Standing?] = []

  subscript(index: Int) -> Standing? { index < standings.count ? standings[index] : nil }

  /// Returns what stands, and whether it is news. A folder that simply arrived is none.
  mutating func record(_ result: FileResult, at index: Int, size: UInt64) -> (Standing, Bool) {
    let standing = (result.status, result.outcome.marks)
    if let earlier = settle(standing, at: index, isFolder: result.isFolder, size: size) {
      return (earlier, false)
    }
    if let savedAs = result.savedAs, result.path.components.count == 1 { summary.savedPaths.append(savedAs) }
    return (standing, !result.isFolder || !result.status.isWhole || result.isRenamed)
  }

  /// Counts a result, unless an earlier one stands, which it then returns.
  mutating func settle(_ standing: Standing, at index: Int, isFolder: Bool, size: UInt64)
    -> Standing?
  {
    if index >= standings.count { standings += repeatElement(nil, count: index + 1 - standings.count) }
    if let earlier = standings[index] {
      if earlier.status == standing.status || (earlier.status.isWhole && standing.status.isWhole) {
        return earlier
      }
      count(earlier, isFolder: isFolder, size: size, times: -1)
    }
    standings[index] = standing
    count(standing, isFolder: isFolder, size: size, times: 1)
    return nil
  }

  private mutating func count(_ standing: Standing, isFolder: Bool, size: UInt64, times: Int) {
    let status = standing.status
    settledCount += times
    if isFolder && status.isWhole { return }
    summary.counts[status] += times
    if status == .skipped, standing.marks.contains(.receiversWork) { summary.keptWorkCount += times }
    guard status.isWhole else { return }
    summary.fileCount += times
    if status == .saved, standing.marks.contains(.replaced) { summary.replacedCount += times }
    summary.byteCount = times > 0 ? summary.byteCount &+ size : summary.byteCount &- size
  }
}
