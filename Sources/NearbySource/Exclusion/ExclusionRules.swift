/// The patterns of one exclusion list, read by gitignore's rules.
///
/// Most patterns end in a plain name or extension. Those are looked up, so their number costs nothing.
package struct ExclusionRules: Sendable {
  /// By the whole last name, or by its part from the last dot on.
  private var byEnding: [ArraySlice<UInt8>: [ExclusionRule]] = [:]
  private var others: [ExclusionRule] = []

  /// Reads one pattern a line. As in git, blank lines, comments and malformed patterns match nothing.
  package init(lines: [[UInt8]]) {
    self.init(lines.indices.compactMap { ExclusionRule(line: lines[$0], position: $0) })
  }

  init(_ rules: [ExclusionRule]) {
    for rule in rules {
      let ending: ArraySlice<UInt8>? =
        switch rule.lastName {
        case .literal(let name): name[...]
        case .wildcard(_, let ending): Self.extension(of: ending[...])
        case .any: nil
        }
      if let ending { byEnding[ending, default: []].append(rule) } else { others.append(rule) }
    }
  }

  package var isEmpty: Bool { byEnding.isEmpty && others.isEmpty }

  /// What the last pattern that matches says about one entry.
  ///
  /// The entry's parents are not considered: a walker does not enter a folder that is excluded.
  ///
  /// - Parameters:
  ///   - path: The entry's path from the folder that the rules belong to, with `/` between names.
  ///   - isFolder: Whether the entry is a folder. A link to a folder is not.
  /// - Returns: `true` if it is excluded, `false` if it is included again, `nil` if no pattern matches.
  package func verdict(for path: [UInt8], isFolder: Bool) -> Bool? {
    matching(path, isFolder: isFolder).max { $0.position < $1.position }?.excludes
  }

  /// All the rules that match, in no order.
  func matching(_ path: [UInt8], isFolder: Bool) -> [ExclusionRule] {
    guard !isEmpty else { return [] }
    let names = path.split(separator: UInt8(ascii: "/"))
    guard let name = names.last else { return [] }
    let likely = [others, byEnding[name] ?? [], Self.extension(of: name).flatMap { byEnding[$0] } ?? []]
    return likely.joined().filter { $0.lastName.matches(name) && $0.matches(names, isFolder: isFolder) }
  }

  private static func `extension`(of name: ArraySlice<UInt8>) -> ArraySlice<UInt8>? {
    name.lastIndex(of: UInt8(ascii: ".")).map { name[$0...] }
  }
}
