/// The result of each entry, and the summary that they add up to. A later run may revise a result.
struct ResultCounter {
  var summary: TransferSummary = TransferSummary()
  private(set) var settledCount: Int = 0
  private var statuses: [FileResult.Status?] = []

  /// Returns the status that stands, and whether it is news. A folder that simply arrived is none.
  mutating func record(_ result: FileResult, at index: Int, size: UInt64) -> (FileResult.Status, Bool) {
    if index >= statuses.count { statuses += repeatElement(nil, count: index + 1 - statuses.count) }
    if let earlier = statuses[index] {
      if earlier == result.status || (earlier.isWhole && result.status.isWhole) { return (earlier, false) }
      count(earlier, isFolder: result.isFolder, size: size, times: -1)
    }
    statuses[index] = result.status
    count(result.status, isFolder: result.isFolder, size: size, times: 1)
    if let savedAs = result.savedAs, result.path.components.count == 1 { summary.savedPaths.append(savedAs) }
    return (result.status, !result.isFolder || !result.status.isWhole || result.isRenamed)
  }

  private mutating func count(_ status: FileResult.Status, isFolder: Bool, size: UInt64, times: Int) {
    settledCount += times
    if isFolder && status.isWhole { return }
    let total = summary.count(of: status) + times
    summary.counts[status] = total > 0 ? total : nil
    guard status.isWhole else { return }
    summary.fileCount += times
    summary.byteCount = times > 0 ? summary.byteCount &+ size : summary.byteCount &- size
  }
}
