package import NearbyFiles
import NearbySystem

/// What a fetcher does not want, by gitignore's rules: relative to each fetched folder, or as a path in the share.
///
/// They are a peer's text. So they are asked only about what the sharer's own rules let through, and no disk is
/// looked at to read them.
package struct FetchExclusions {
  private var patterns: UserPatterns

  package init(_ lines: [[UInt8]]) {
    patterns = UserPatterns(
      [PatternList(lines, from: .init("the fetcher's patterns", isDefault: false))], areLocal: false)
  }

  /// Whether something that would be fetched as a whole is left out.
  package mutating func excludes(_ path: RelativePath, isFolder: Bool) -> Bool {
    guard let name = path.components.last else { return false }
    return patterns.verdict(forTopLevel: path.raw, named: name, isFolder: isFolder, isAlone: false)?.excludes
      == true
  }

  /// Makes the answers that follow apply within the fetched folder at `path`.
  mutating func enter(_ path: RelativePath) {
    if let name = path.components.last { patterns.enter(topLevel: path.raw, named: name) }
  }

  mutating func exclusion(of path: [UInt8], isFolder: Bool, isInGit: Bool) -> Omission.Cause? {
    patterns.verdict(for: path, isFolder: isFolder, isInGit: isInGit).flatMap {
      $0.excludes ? .patterns($0.list) : nil
    }
  }
}
