import NearbyFiles

/// The patterns of one exclusion list, read by gitignore's rules.
package struct ExclusionRules: Sendable {
  private let rules: [ExclusionRule]

  /// Reads one pattern a line. As in git, blank lines, comments and malformed patterns match nothing.
  package init(lines: [[UInt8]]) {
    rules = lines.compactMap(ExclusionRule.init(line:))
  }

  package var isEmpty: Bool { rules.isEmpty }

  /// What the last pattern that matches says about one entry.
  ///
  /// The entry's parents are not considered: a walker does not enter a folder that is excluded.
  ///
  /// - Parameters:
  ///   - path: The entry's path from the folder that the rules belong to, with `/` between names.
  ///   - isFolder: Whether the entry is a folder. A link to a folder is not.
  /// - Returns: `true` if it is excluded, `false` if it is included again, `nil` if no pattern matches.
  package func verdict(for path: [UInt8], isFolder: Bool) -> Bool? {
    let names = path.split(separator: UInt8(ascii: "/"))
    return rules.last { $0.matches(names, isFolder: isFolder) }?.excludes
  }
}
