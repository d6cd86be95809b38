import NearbyFiles
import NearbySystem

/// The user's own patterns, as they apply to one top-level path at a time.
///
/// Besides its reading by gitignore's rules, a pattern that starts with a top-level item's name, or with
/// its place on this machine, stands for the rest of it within that item.
struct UserPatterns {
  private struct Rule {
    let line: Int
    let rule: ExclusionRule
    /// A pattern for `.git` itself, or for something in it, is meant to. Others would only break it.
    let reachesIntoGit: Bool
  }

  /// A pattern with a slash in it, read as a path.
  private struct PathPattern {
    let line: Int
    let sign: [UInt8]
    let ending: [UInt8]
    /// The names in a relative one.
    let names: [BytePath]
    let places: [[BytePath]]
  }

  private let lines: [[UInt8]]
  private var plainRules: [Rule] = []
  private var pathPatterns: [PathPattern] = []
  private var rules: [Rule] = []
  /// The lines that are watched and have matched nothing yet.
  private var unmatchedLines: Set<Int>

  init(lines: [[UInt8]], watching isWatched: ([UInt8]) -> Bool) {
    self.lines = lines
    unmatchedLines = Set(lines.indices.filter { isWatched(lines[$0]) })
    plainRules = lines.indices.compactMap { rule(lines[$0], from: $0) }
    pathPatterns = lines.indices.compactMap(pathPattern)
  }

  var isEmpty: Bool { plainRules.isEmpty && pathPatterns.isEmpty }

  var unmatched: [[UInt8]] { unmatchedLines.sorted().map { lines[$0] } }

  mutating func excludes(topLevel path: BytePath, named name: FileName, isFolder: Bool) -> Bool {
    adopt(path, named: name) { $0.isEmpty ? [Array("*".utf8)] : [] }
    return verdict(for: name.bytes, isFolder: isFolder, isInGit: false) == true
  }

  /// Makes the verdicts that follow apply within the top-level folder at `path`.
  mutating func enter(topLevel path: BytePath, named name: FileName) {
    adopt(path, named: name) { rest in
      let pattern = rest.flatMap { [BytePath.separator] + $0.bytes }
      let literal = pattern.flatMap { "*?[\\ ".utf8.contains($0) ? [UInt8(ascii: "\\"), $0] : [$0] }
      return rest.isEmpty ? [] : literal == pattern ? [pattern] : [pattern, literal]
    }
  }

  /// As `ExclusionRules.verdict(for:isFolder:)`.
  mutating func verdict(for path: [UInt8], isFolder: Bool, isInGit: Bool) -> Bool? {
    let names = path.split(separator: BytePath.separator)
    var verdict: Bool?
    for rule in rules.reversed() where rule.reachesIntoGit || !isInGit {
      guard verdict == nil || unmatchedLines.contains(rule.line), rule.rule.matches(names, isFolder: isFolder)
      else { continue }
      verdict = verdict ?? rule.rule.excludes
      unmatchedLines.remove(rule.line)
    }
    return verdict
  }

  /// `readings` turns what a pattern has after the top-level item into patterns by gitignore's rules.
  private mutating func adopt(
    _ path: BytePath, named name: FileName, readings: (ArraySlice<BytePath>) -> [[UInt8]]
  ) {
    rules = plainRules
    guard !pathPatterns.isEmpty else { return }
    let places = Self.places(of: path)
    for pattern in pathPatterns {
      var rests: Set<ArraySlice<BytePath>> =
        pattern.names.first == name.raw ? [pattern.names.dropFirst()] : []
      for place in places {
        rests.formUnion(pattern.places.filter { $0.starts(with: place) }.map { $0.dropFirst(place.count) })
      }
      rules += rests.flatMap(readings).compactMap {
        rule(pattern.sign + $0 + pattern.ending, from: pattern.line)
      }
    }
    if rules.count > plainRules.count { rules.sort { $0.line < $1.line } }
  }

  private func rule(_ text: [UInt8], from line: Int) -> Rule? {
    guard let rule = ExclusionRule(line: text) else { return nil }
    let isForGit =
      BytePath(lines[line].drop { $0 == UInt8(ascii: "!") }).components.contains(".git")
      || rule.matches([ArraySlice(".git".utf8)], isFolder: true)
    return Rule(line: line, rule: rule, reachesIntoGit: isForGit)
  }

  private func pathPattern(at line: Int) -> PathPattern? {
    let sign = Array(lines[line].prefix(1).filter { $0 == UInt8(ascii: "!") })
    var path = BytePath(lines[line].dropFirst(sign.count))
    guard lines[line].first != UInt8(ascii: "#"), path.bytes.dropLast().contains(BytePath.separator) else {
      return nil
    }
    if path.bytes.starts(with: "~/".utf8), let home = CurrentProcess.homeFolder {
      path = BytePath(home.bytes + path.bytes.dropFirst())
    }
    return PathPattern(
      line: line, sign: sign, ending: path.bytes.suffix(1).filter { $0 == BytePath.separator },
      names: path.isAbsolute ? [] : path.components.filter { $0 != "." }, places: Self.places(of: path))
  }

  /// The names from the root to `path`, as far as it exists: with the links on the way resolved, and for
  /// a path that is a link itself, with that resolved too.
  private static func places(of path: BytePath) -> [[BytePath]] {
    func resolved(_ path: BytePath) -> [BytePath] {
      if let whole = try? path.resolved() { return whole.components }
      return path.parent == path ? [] : resolved(path.parent) + [path.lastComponent ?? ""]
    }
    guard let name = path.lastComponent, name != ".", name != ".." else { return [resolved(path)] }
    return [resolved(path), resolved(path.parent) + [name]]
  }
}
