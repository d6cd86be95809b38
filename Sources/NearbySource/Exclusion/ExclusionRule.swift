import NearbyFiles

/// One line of an exclusion list.
struct ExclusionRule: Sendable {
  /// The line's place in its list. The last that matches decides.
  let position: Int
  /// False for a line that starts with `!`.
  let excludes: Bool
  private let isForFoldersOnly: Bool
  private let path: WildcardSequence<NamePattern>

  /// Returns `nil` for a line that can match nothing.
  init?(line: [UInt8], position: Int) {
    self.position = position
    let slash = UInt8(ascii: "/")
    guard line.first != UInt8(ascii: "#"), !line.contains(0) else { return nil }
    var text = Self.droppingTrailingSpaces(line)
    excludes = text.first != UInt8(ascii: "!")
    if !excludes { text.removeFirst() }
    isForFoldersOnly = text.last == slash
    if isForFoldersOnly { text.removeLast() }
    let isAnchored = text.contains(slash)
    if text.first == slash { text.removeFirst() }

    var parser = PatternParser(text)
    guard !text.isEmpty, var steps = parser.parsePath() else { return nil }
    if case .anyRun? = steps.last {
      // `a/**` is everything inside `a`, but not `a` itself.
      steps.append(.one(.any))
    }
    path = WildcardSequence(steps: isAnchored ? steps : [.anyRun] + steps)
  }

  /// Whether it holds only at the top, not at any depth.
  var isAnchored: Bool { if case .one? = path.steps.first { true } else { false } }

  /// What an entry's own name has to match.
  var lastName: NamePattern { if case .one(let name)? = path.steps.last { name } else { .any } }

  func matches(_ names: [ArraySlice<UInt8>], isFolder: Bool) -> Bool {
    (isFolder || !isForFoldersOnly) && path.matches(names[...])
  }

  /// A space after a backslash stays.
  private static func droppingTrailingSpaces(_ line: [UInt8]) -> ArraySlice<UInt8> {
    var end = 0
    var isEscaped = false
    for (index, byte) in line.enumerated() {
      if isEscaped || byte != UInt8(ascii: " ") { end = index + 1 }
      isEscaped = !isEscaped && byte == UInt8(ascii: "\\")
    }
    return line[..<end]
  }
}
