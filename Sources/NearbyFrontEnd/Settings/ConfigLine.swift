import NearbySystem

/// One line of `config`, with the differences between the ways people write it taken out.
enum ConfigLine: Equatable {
  case blank
  case section(String)
  /// The key is in lower case, with hyphens. A key that stands alone has no value.
  case setting(key: String, value: String?)

  init(_ text: String) throws(UsageError) {
    let line = text.trimmed
    if line.isEmpty || line.hasPrefix("#") || line.hasPrefix(";") {
      self = .blank
    } else if line.hasPrefix("[") {
      let header = Self.withoutComment(line[...])
      guard header.hasSuffix("]") else { throw UsageError("a section name needs a closing ]") }
      self = .section(header.dropFirst().dropLast().trimmed.lowercased())
    } else {
      let word = line.prefix { !$0.isWhitespace && $0 != "=" && $0 != ":" }
      let key = String(word.drop { $0 == "-" }.lowercased().map { $0 == "_" ? "-" : $0 })
      let rest = line.dropFirst(word.count).drop(while: \.isWhitespace)
      if rest.first == "=" || rest.first == ":" {
        self = .setting(key: key, value: try Self.value(rest.dropFirst()))
      } else {
        self = .setting(key: key, value: rest.isEmpty || rest.first == "#" ? nil : try Self.value(rest))
      }
    }
  }

  /// False when decoding had to replace some of the value's bytes.
  var isLegible: Bool {
    guard case .setting(_, let value?) = self else { return true }
    return !value.unicodeScalars.contains("\u{FFFD}")
  }

  /// Quotes go only when they enclose the whole value, so that a shell command keeps its own.
  private static func value(_ text: Substring) throws(UsageError) -> String {
    let start = text.drop(while: \.isWhitespace)
    let closers: [Character: Character] = [
      "\"": "\"", "'": "'", "\u{201C}": "\u{201D}", "\u{2018}": "\u{2019}",
    ]
    guard let closer = start.first.flatMap({ closers[$0] }) else { return withoutComment(text) }
    var inner = ""
    var rest = start.dropFirst()
    while let character = rest.popFirst() {
      if character == closer {
        return withoutComment(rest).isEmpty ? inner : withoutComment(text)
      } else if character == "\\", closer == "\"", rest.first == "\"" {
        inner.append(rest.removeFirst())
      } else {
        inner.append(character)
      }
    }
    throw UsageError("the value lacks its closing \(closer)")
  }

  /// A comment starts at a `#` that follows white space and stands outside quotes.
  private static func withoutComment(_ text: Substring) -> String {
    var index = text.startIndex
    var followsSpace = false
    while index < text.endIndex {
      let character = text[index]
      if character == "#", followsSpace { break }
      followsSpace = character.isWhitespace
      index = text.index(after: index)
      if character == "\"" || character == "'", let closer = text[index...].firstIndex(of: character) {
        index = text.index(after: closer)
      }
    }
    return text[..<index].trimmed
  }
}
