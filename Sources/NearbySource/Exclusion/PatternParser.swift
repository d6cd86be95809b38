import NearbyFiles

/// Reads gitignore's wildcard syntax. Each method returns `nil` for a malformed pattern.
struct PatternParser {
  private var rest: ArraySlice<UInt8>

  init(_ text: ArraySlice<UInt8>) {
    rest = text
  }

  mutating func parsePath() -> [WildcardSequence<NamePattern>.Step]? {
    var steps: [WildcardSequence<NamePattern>.Step] = []
    repeat {
      let stars = rest.prefix { $0 == UInt8(ascii: "*") }.count
      guard let name = parseName() else { return nil }
      steps.append(stars >= 2 && name.steps.count == stars ? .anyRun : .one(name))
    } while take("/") || take("\\/")
    return steps
  }

  private mutating func parseName() -> NamePattern? {
    var steps: [NamePattern.Step] = []
    while !rest.isEmpty, !isAt("/"), !isAt("\\/") {
      if take("*") {
        steps.append(.anyRun)
      } else if take("?") {
        steps.append(.one(.any))
      } else if take("[") {
        guard let members = parseBracket() else { return nil }
        steps.append(.one(members))
      } else {
        guard let byte = parseLiteral() else { return nil }
        steps.append(.one(ByteClass(ranges: [byte...byte])))
      }
    }
    return NamePattern(steps: steps)
  }

  /// A `]` that comes first, and a `-` that comes first or last, stand for themselves.
  private mutating func parseBracket() -> ByteClass? {
    var members = ByteClass(isNegated: take("!") || take("^"))
    repeat {
      if let name = takeClassName() {
        guard let ranges = ByteClass.ranges(named: name) else { return nil }
        members.ranges += ranges
        continue
      }
      guard let first = parseLiteral() else { return nil }
      var last: UInt8? = first
      if !isAt("-]"), take("-") { last = parseLiteral() }
      guard let last else { return nil }
      members.ranges.append(first...max(first, last))
    } while !take("]")
    return members
  }

  private mutating func takeClassName() -> String? {
    guard isAt("[:") else { return nil }
    let body = rest.dropFirst(2).prefix { $0 != UInt8(ascii: "]") }
    guard body.last == UInt8(ascii: ":"), body.endIndex < rest.endIndex else { return nil }
    rest = rest[(body.endIndex + 1)...]
    return String(decoding: body.dropLast(), as: UTF8.self)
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
