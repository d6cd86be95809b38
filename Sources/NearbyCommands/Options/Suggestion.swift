/// Finds the word that a mistyped one was meant to be.
enum Suggestion {
  /// The candidate that `word` begins, or is a slip or two away from; nil if none is close.
  static func closest(to word: String, among candidates: [String]) -> String? {
    let typed = Array(word.lowercased().utf8)
    let ranked = candidates.map { (word: $0, slips: distance(typed, Array($0.lowercased().utf8))) }
    guard let best = ranked.min(by: { $0.slips < $1.slips }) else { return nil }
    if best.slips <= 1 { return best.word }
    if typed.count > 1, let longer = candidates.first(where: { $0.lowercased().utf8.starts(with: typed) }) {
      return longer
    }
    return best.slips <= (typed.count + 1) / 3 ? best.word : nil
  }

  /// The fewest insertions, deletions, changes and swaps of neighbours that turn one word into the other.
  private static func distance(_ first: [UInt8], _ second: [UInt8]) -> Int {
    var older: [Int] = []
    var previous = Array(0...second.count)
    for (row, letter) in first.enumerated() {
      var current = [row + 1]
      for (column, other) in second.enumerated() {
        let changed = previous[column] + (letter == other ? 0 : 1)
        var best = min(changed, previous[column + 1] + 1, current[column] + 1)
        if row > 0, column > 0, letter == second[column - 1], other == first[row - 1] {
          best = min(best, older[column - 1] + 1)
        }
        current.append(best)
      }
      (older, previous) = (previous, current)
    }
    return previous[second.count]
  }
}
