import NearbyFiles
import NearbySystem

/// The user's own patterns, as they apply to one top-level path at a time.
///
/// Besides its reading by gitignore's rules, a pattern that starts with a top-level item's name, or with
/// its place on this machine, stands for the rest of it within that item.
struct UserPatterns {
  /// What the last pattern that matches says, and where it was given.
  typealias Verdict = (excludes: Bool, list: PatternList.Origin)

  private let lines: [(text: [UInt8], list: PatternList.Origin)]
  /// False for a fetcher's, whose paths are those of a share and not of this machine.
  private let areLocal: Bool
  private let plainRules: ExclusionRules
  private let pathPatterns: [PathPattern]
  /// What `pathPatterns` mean for the current top-level path.
  private var pathRules: ExclusionRules = ExclusionRules([])
  private let doubts: [Int: PatternList.Doubt]
  private let intendedRules: ExclusionRules
  /// The doubted lines that have matched nothing yet.
  private var unmatchedLines: Set<Int>
  /// The lines in lower case, as `plainRules` and `pathRules` have them as written.
  private let foldedRules: ExclusionRules
  private var foldedPathRules: ExclusionRules = ExclusionRules([])
  /// For each line, the first path that it missed only for its letter case.
  private var nearMisses: [Int: [UInt8]] = [:]

  init(_ lists: [PatternList], areLocal: Bool = true) {
    self.areLocal = areLocal
    lines = lists.flatMap { list in list.lines.map { ($0, list.origin) } }
    let found = lists.flatMap { list in list.lines.enumerated().map { list.critic($1, $0 + 1) } }
    doubts = Dictionary(
      uniqueKeysWithValues: found.enumerated().compactMap { line, doubt in doubt.map { (line, $0) } })
    unmatchedLines = Set(doubts.keys)
    plainRules = ExclusionRules(
      lines.enumerated().flatMap { position, line in
        Self.spellings(of: line.text).compactMap { ExclusionRule(line: $0, position: position) }
      })
    foldedRules = ExclusionRules(
      unmatchedLines.compactMap { [lines] in ExclusionRule(line: Self.folded(lines[$0].text), position: $0) })
    pathPatterns = lines.enumerated().compactMap { PathPattern($1.text, position: $0, isLocal: areLocal) }
    intendedRules = ExclusionRules(
      doubts.flatMap { line, doubt in doubt.intended.compactMap { ExclusionRule(line: $0, position: line) } })
  }

  var isEmpty: Bool { plainRules.isEmpty && pathPatterns.isEmpty }

  /// Mistakes come in numbers, and one notice of each kind will do.
  var noticesOfUnmatched: [String] {
    var given: Set<[String]> = []
    return unmatchedLines.sorted().compactMap { line in
      guard let doubt = doubts[line],
        given.insert([lines[line].list.title, doubt.intended.isEmpty ? doubt.subject : doubt.advice]).inserted
      else { return nil }
      return "\(doubt.subject) matches nothing; \(doubt.advice)"
    }
  }

  /// A named folder is the top from which patterns count, so those that are meant for its contents spare it.
  mutating func verdict(forTopLevel path: BytePath, named name: FileName, isFolder: Bool, isAlone: Bool)
    -> Verdict?
  {
    func isForContents(_ rule: ExclusionRule) -> Bool {
      guard isFolder, rule.excludes else { return false }
      if [nil, ".", ".."].contains(path.lastComponent) || isAlone && rule.isAnchored { return true }
      switch rule.lastName {
      case .any: return true
      case .literal: return areLocal && (try? Folder.current.status(of: path.appending(name.raw))) != nil
      case .wildcard: return false
      }
    }
    adopt(path, named: name) { $0.isEmpty ? [Array("*".utf8)] : [] }
    let byName = plainRules.matching(name.bytes, isFolder: isFolder).filter { !isForContents($0) }
    return verdict(of: byName + pathRules.matching(name.bytes, isFolder: isFolder))
  }

  /// Makes the verdicts that follow apply within the top-level folder at `path`.
  mutating func enter(topLevel path: BytePath, named name: FileName) {
    adopt(path, named: name) { rest in
      let pattern = rest.flatMap { [BytePath.separator] + $0.bytes }
      let literal = pattern.flatMap { "*?[\\ ".utf8.contains($0) ? [UInt8(ascii: "\\"), $0] : [$0] }
      return rest.isEmpty ? [] : literal == pattern ? [pattern] : [pattern, literal]
    }
  }

  mutating func verdict(for path: [UInt8], isFolder: Bool, isInGit: Bool) -> Verdict? {
    let rules = plainRules.matching(path, isFolder: isFolder) + pathRules.matching(path, isFolder: isFolder)
    return verdict(of: isInGit ? rules.filter(reachesIntoGit) : rules)
  }

  /// Throws for an entry that is about to go only because a pattern is miswritten.
  mutating func checkIntent(for path: [UInt8], isFolder: Bool) throws {
    if !unmatchedLines.isEmpty {
      let folded = Self.folded(path)
      for rule in [foldedRules, foldedPathRules].flatMap({ $0.matching(folded, isFolder: isFolder) })
      where rule.excludes && nearMisses[rule.position] == nil {
        nearMisses[rule.position] = path
      }
    }
    guard let doubt = intendedRules.matching(path, isFolder: isFolder).first.flatMap({ doubts[$0.position] })
    else { return }
    throw NearbyError(
      .invalidArgument, "\(doubt.subject) would not leave out '\(BytePath(path))'; \(doubt.advice)")
  }

  /// After a whole walk, throws for a line that has matched nothing, but would have in another letter case.
  ///
  /// One that has matched is taken at its word, since `build` and `BUILD` can be two things. So is one with brackets.
  func checkLetterCase() throws {
    for line in unmatchedLines.sorted() where !lines[line].text.contains(UInt8(ascii: "[")) {
      guard let path = nearMisses[line], let doubt = doubts[line] else { continue }
      throw NearbyError(
        .invalidArgument,
        "\(doubt.subject) would not leave out '\(BytePath(path))'; letter case counts, so correct it or drop it"
      )
    }
  }

  private static func folded(_ text: [UInt8]) -> [UInt8] {
    Array(String(decoding: text, as: UTF8.self).lowercased().utf8)
  }

  /// `a[1].txt` also keeps back the file of that very name.
  private static func spellings(of pattern: [UInt8]) -> [[UInt8]] {
    let (bracket, backslash) = (UInt8(ascii: "["), UInt8(ascii: "\\"))
    guard pattern.contains(bracket), !pattern.contains(backslash), pattern.first != UInt8(ascii: "!") else {
      return [pattern]
    }
    return [pattern, pattern.flatMap { $0 == bracket ? [backslash, $0] : [$0] }]
  }

  private mutating func verdict(of rules: [ExclusionRule]) -> Verdict? {
    for rule in rules { unmatchedLines.remove(rule.position) }
    return rules.max { $0.position < $1.position }.map { ($0.excludes, lines[$0.position].list) }
  }

  /// A pattern for `.git` itself, or for something in it, is meant to. Others would only break it.
  private func reachesIntoGit(_ rule: ExclusionRule) -> Bool {
    BytePath(lines[rule.position].text.drop { $0 == UInt8(ascii: "!") }).components.contains(".git")
      || rule.matches([ArraySlice(".git".utf8)], isFolder: true)
  }

  private mutating func adopt(_ path: BytePath, named name: FileName, readings: PathPattern.Readings) {
    guard !pathPatterns.isEmpty else { return }
    let places = areLocal ? PathPattern.places(of: path) : [path.components]
    pathRules = ExclusionRules(
      pathPatterns.flatMap { $0.rules(forItemAt: places, named: name, readings: readings) })
    foldedPathRules = ExclusionRules(
      pathPatterns.flatMap { $0.rules(forItemAt: places, named: name) { readings($0).map(Self.folded) } })
  }
}
