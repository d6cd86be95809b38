/// The result that stands for an entry, after all runs so far.
package struct StandingResult {
  package let status: FileResult.Status
  package let replaced: FileResult.Replaced?
}

/// The result of each entry, and the summary that they add up to. A later run may revise a result.
struct ResultCounter {
  var summary: TransferSummary = TransferSummary()
  private(set) var settledCount: Int = 0
  private var standings: [StandingResult?] = []

  /// Returns what stands, and whether it is news. A folder that simply arrived is none.
  mutating func record(_ result: FileResult, at index: Int, size: UInt64) -> (StandingResult, Bool) {
    let standing = StandingResult(status: result.status, replaced: result.replaced)
    if let earlier = settle(standing, at: index, isFolder: result.isFolder, size: size) {
      return (earlier, false)
    }
    if let savedAs = result.savedAs, result.path.components.count == 1 { summary.savedPaths.append(savedAs) }
    return (standing, !result.isFolder || !result.status.isWhole || result.isRenamed)
  }

  /// Counts a result, unless an earlier one stands, which it then returns.
  mutating func settle(_ standing: StandingResult, at index: Int, isFolder: Bool, size: UInt64)
    -> StandingResult?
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

  private mutating func count(_ standing: StandingResult, isFolder: Bool, size: UInt64, times: Int) {
    let status = standing.status
    settledCount += times
    if isFolder && status.isWhole { return }
    summary.counts[status] += times
    guard status.isWhole else { return }
    summary.fileCount += times
    if standing.replaced != nil { summary.replacedCount += times }
    summary.byteCount = times > 0 ? summary.byteCount &+ size : summary.byteCount &- size
  }
}
