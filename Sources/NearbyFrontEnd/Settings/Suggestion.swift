/// Finds the word that a mistyped one was meant to be.
package enum Suggestion {
  /// Words that are no slips, and what they stand for here.
  private static let synonyms: [String: String] = [
    "untrust": "forget", "distrust": "forget", "revoke": "forget", "remove": "forget",
  ]
  /// Beginnings that turn a word into its opposite when one takes the other's place.
  private static let opposites: [(String, String)] = [
    ("un", ""), ("no", ""), ("no-", ""), ("non-", ""), ("dis", ""), ("de", ""), ("in", "ex"), ("min", "max"),
  ]

  /// The candidate that `word` begins, or is a slip or two away from; nil if none is close.
  ///
  /// It is never one that the opposite of `word` is closer to.
  package static func closest(to word: String, among candidates: [String]) -> String? {
    if let meant = synonyms[word.lowercased()], candidates.contains(meant) { return meant }
    let typed = Array(word.lowercased().utf8)
    let reversals = opposites.flatMap { [($0, $1), ($1, $0)] }.filter { typed.starts(with: $0.0.utf8) }
      .map { Array($1.utf8) + typed.dropFirst($0.utf8.count) }
    let allowed = max(1, (typed.count + 1) / 3)
    let known = candidates.map { (word: $0, letters: Array($0.lowercased().utf8)) }
    // Each letter that one word has more is a slip, so a long line of text costs no comparison.
    let ranked = known.filter { abs($0.letters.count - typed.count) <= allowed }
      .filter { each in !reversals.contains { distance($0, each.letters) < distance(typed, each.letters) } }
      .map { (word: $0.word, slips: distance(typed, $0.letters)) }
    let best = ranked.filter { $0.slips <= allowed }.min { $0.slips < $1.slips }
    if let best, best.slips <= 1 { return best.word }
    return known.first { typed.count > 1 && $0.letters.starts(with: typed) }?.word ?? best?.word
  }

  /// The fewest insertions, deletions, changes and swaps of neighbours that turn one word into the other.
  private static func distance(_ first: [UInt8], _ second: [UInt8]) -> Int {
    var previous = Array(0...second.count)
    var (older, current) = (previous, previous)
    for (row, letter) in first.enumerated() {
      current[0] = row + 1
      for (column, other) in second.enumerated() {
        let changed = previous[column] + (letter == other ? 0 : 1)
        var best = min(changed, previous[column + 1] + 1, current[column] + 1)
        if row > 0, column > 0, letter == second[column - 1], other == first[row - 1] {
          best = min(best, older[column - 1] + 1)
        }
        current[column + 1] = best
      }
      swap(&older, &previous)
      swap(&previous, &current)
    }
    return previous[second.count]
  }
}
