/// By how much files have outgrown their first entries. Each counts with the largest size that it has had, so a
/// receiver, which may have missed some, never counts more than its sender.
package struct Growth {
  private var byFile: [Int: UInt64] = [:]
  private var total: UInt64 = 0

  package init() {}

  /// Counts a new size, unless that would pass `allowance`.
  package mutating func admit(_ index: Int, from first: UInt64, to size: UInt64, allowance: UInt64) -> Bool {
    let counted = first + byFile[index, default: 0]
    guard size > counted else { return true }
    guard size - counted <= allowance - min(allowance, total) else { return false }
    total += size - counted
    byFile[index] = size - first
    return true
  }
}
