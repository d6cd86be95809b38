import NearbySystem

/// Cuts a pattern of gitignore's into names, for `fnmatch`. Each method returns `nil` for a malformed pattern.
struct PatternParser {
  private static let backslash: UInt8 = UInt8(ascii: "\\")

  private var rest: ArraySlice<UInt8>

  init(_ text: ArraySlice<UInt8>) {
    rest = text
  }

  mutating func parsePath() -> [WildcardSequence<NamePattern>.Step]? {
    var steps: [WildcardSequence<NamePattern>.Step] = []
    repeat {
      let start = rest
      guard let name = parseName() else { return nil }
      let text = start[..<rest.startIndex]
      let isStars = !text.isEmpty && text.allSatisfy { $0 == UInt8(ascii: "*") }
      steps.append(!isStars ? .one(name) : text.count == 1 ? .one(.any) : .anyRun)
    } while take("/") || take("\\/")
    return steps
  }

  private mutating func parseName() -> NamePattern? {
    var (pattern, ending, isLiteral): ([UInt8], [UInt8], Bool) = ([], [], true)
    while let next = rest.first, !isAt("/"), !isAt("\\/") {
      if take("*") || take("?") {
        (pattern, ending, isLiteral) = (pattern + [next], [], false)
      } else if take("[") {
        guard let members = parseBracket() else { return nil }
        (pattern, ending, isLiteral) = (pattern + [next] + members, [], false)
      } else {
        guard let byte = parseLiteral() else { return nil }
        pattern += [Self.backslash, byte]
        ending.append(byte)
      }
    }
    return isLiteral ? .literal(ending) : .wildcard(Wildcard(pattern), ending: ending)
  }

  /// Spells out the members, since git and `fnmatch` differ on a range that runs backwards and on `[.` and `[=`.
  private mutating func parseBracket() -> [UInt8]? {
    var members = take("!") || take("^") ? [UInt8(ascii: "!")] : []
    repeat {
      let name = rest.prefix { $0 != UInt8(ascii: "]") }
      if isAt("[:"), name.count > 2, name.last == UInt8(ascii: ":"), name.endIndex < rest.endIndex {
        members += rest[...name.endIndex]
        rest = rest[(name.endIndex + 1)...]
        continue
      }
      guard let first = parseLiteral(), let last = !isAt("-]") && take("-") ? parseLiteral() : first else {
        return nil
      }
      members += [Self.backslash, first, UInt8(ascii: "-"), Self.backslash, max(first, last)]
    } while !take("]")
    return members + "]".utf8
  }

  private mutating func parseLiteral() -> UInt8? {
    _ = take("\\")
    return rest.popFirst()
  }

  private func isAt(_ text: String) -> Bool {
    rest.starts(with: text.utf8)
  }

  private mutating func take(_ text: String) -> Bool {
    guard isAt(text) else { return false }
    rest = rest.dropFirst(text.utf8.count)
    return true
  }
}
