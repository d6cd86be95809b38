extension Markup {
  /// `text`, with each `http` or `https` address in it as a link that shows exactly where it leads.
  init(linking text: String) {
    let scalars = Array(text.unicodeScalars)
    func string(_ range: Range<Int>) -> String { String(String.UnicodeScalarView(scalars[range])) }
    var parts: [Markup] = []
    var (plainStart, position) = (0, 0)
    while position < scalars.count {
      guard let end = Self.endOfAddress(at: position, in: scalars) else {
        position += 1
        continue
      }
      let address = string(position..<end)
      parts.append("\(text: string(plainStart..<position))")
      parts.append(
        "<a href=\"\(text: address)\" target=\"_blank\" rel=\"noopener noreferrer\" dir=\"ltr\">\(text: address)</a>"
      )
      (plainStart, position) = (end, end)
    }
    self.init(joining: parts + ["\(text: string(plainStart..<scalars.count))"])
  }

  private static func endOfAddress(at start: Int, in scalars: [Unicode.Scalar]) -> Int? {
    let scheme = ["https://", "http://"].first { scheme in
      scalars[start...].starts(with: scheme.unicodeScalars) {
        $0 == $1 || $1 >= "a" && $0.value + 32 == $1.value
      }
    }
    guard let scheme else { return nil }
    var rest = scalars[(start + scheme.utf8.count)...].prefix { scalar in
      !scalar.properties.isWhitespace && ![.control, .format].contains(scalar.properties.generalCategory)
        && !"<>\"\\“”«»。，、）".unicodeScalars.contains(scalar)
    }
    // What ends a sentence is no part of it, nor is a bracket that it did not open.
    var strayBrackets = rest.count { $0 == ")" || $0 == "]" } - rest.count { $0 == "(" || $0 == "[" }
    while let last = rest.last {
      if last == ")" || last == "]", strayBrackets > 0 {
        strayBrackets -= 1
      } else if !".,;:!?'’".unicodeScalars.contains(last) {
        break
      }
      rest.removeLast()
    }
    return rest.isEmpty ? nil : rest.endIndex
  }
}
