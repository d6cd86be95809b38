import NearbySystem

/// The rules in force as a walk goes down and up a tree: the user's, then each `.gitignore`, deepest first.
struct ExclusionFilter {
  private struct Level {
    let rules: ExclusionRules?
    /// The length of `path` before this folder was entered, and after.
    let span: Range<Int>
  }

  private let rules: ExclusionRules
  private var levels: [Level] = []
  /// The current folder below the top-level one, with a slash after each name.
  private var path: [UInt8] = []

  init(rules: ExclusionRules) { self.rules = rules }

  func excludesTopLevel(_ name: FileName, isFolder: Bool) -> Bool {
    rules.verdict(for: name.bytes, isFolder: isFolder) == true
  }

  func excludes(_ name: FileName, isFolder: Bool) -> Bool {
    if !rules.isEmpty, let verdict = rules.verdict(for: path + name.bytes, isFolder: isFolder) {
      return verdict
    }
    for level in levels.reversed() {
      if let verdict = level.rules?.verdict(
        for: path[level.span.upperBound...] + name.bytes, isFolder: isFolder)
      {
        return verdict
      }
    }
    return false
  }

  /// Goes into a folder, which may have rules of its own. A top-level folder's name is not matched.
  mutating func enter(_ name: FileName?, rules: ExclusionRules?) {
    let start = path.count
    if let name { path += name.bytes + [BytePath.separator] }
    levels.append(Level(rules: rules, span: start..<path.count))
  }

  mutating func leave() { path.removeLast(levels.removeLast().span.count) }
}
