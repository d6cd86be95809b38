import NearbySystem
import NearbyTransfer

extension Source.Options {
  /// Takes the patterns of `--exclude-from` and then of `--exclude`, and notes which rules are defaults. It blocks.
  ///
  /// A stored pattern serves many runs, so its matching nothing is worth a word only where it also
  /// looks like a mistake.
  mutating func addExclusions(from options: OptionValues) throws {
    let typed = options.withoutDefaults
    isGitignoreDefault = !typed.has(.gitignore)
    for file in options.allBytes(.excludeFrom).map(BytePath.init) {
      let origin = PatternList.Origin(
        "the patterns in \(file)", isDefault: !typed.allBytes(.excludeFrom).contains(file.bytes))
      patternLists.append(
        try PatternList(file: file, from: origin) { Self.mistake(in: $0, "\(file):\($1): '\(BytePath($0))'") }
      )
    }
    let given = typed.allBytes(.exclude)
    let stored = Array(options.allBytes(.exclude).dropLast(given.count))
    patternLists += [
      PatternList(stored, from: .init("'exclude' in the config file", isDefault: true)) { pattern, _ in
        Self.mistake(in: pattern, "'exclude = \(BytePath(pattern))' in the config file")
      },
      PatternList(given, from: .init("--exclude", isDefault: false)) { pattern, _ in
        let subject = "--exclude '\(BytePath(pattern))'"
        return Self.mistake(in: pattern, subject)
          ?? PatternList.Doubt(about: subject, advice: "--dry-run shows the paths", intended: [])
      },
    ]
  }

  /// Knows the forms of other programs. Whoever writes a backslash knows this one's.
  private static func mistake(in pattern: [UInt8], _ subject: @autoclosure () -> String) -> PatternList.Doubt?
  {
    func doubt(_ advice: String, _ intended: [some StringProtocol]) -> PatternList.Doubt {
      PatternList.Doubt(about: subject(), advice: advice, intended: intended.map { Array($0.utf8) })
    }
    let text = String(decoding: pattern, as: UTF8.self)
    let words = text.split(whereSeparator: \.isWhitespace)
    guard let first = words.first, !first.hasPrefix("#"), !text.hasPrefix("!"), !text.contains("\\") else {
      return nil
    }
    let rest = words.dropFirst().joined(separator: " ")
    if !rest.isEmpty, ["-", "+", "exclude", "include"].contains(first) {
      let advice = "that is rsync's form: write a pattern alone, or after ! to include"
      return doubt(advice, ["-", "exclude"].contains(first) ? [rest] : [])
    }
    if text.hasPrefix("./"), !text.contains(where: "*?[".contains), OptionValues.kind(of: pattern) == nil {
      return doubt("./ is the working folder, and / the folder that is sent", [text.dropFirst()])
    }
    if let comment = words.firstIndex(where: { $0.hasPrefix("#") }) {
      return doubt("a comment needs a line of its own", [words[..<comment].joined(separator: " ")])
    }
    if text.count > 2, text.first == text.last, text.first == "\"" || text.first == "'" {
      return doubt("its quotes count as part of the name", [text.dropFirst().dropLast()])
    }
    if text.first?.isWhitespace == true || text.last == "\t" {
      return doubt("the space around it counts as part of the name", [words.joined(separator: " ")])
    }
    let advice = "it is one pattern, not a list: give each by itself, or put \\ before what is part of a name"
    let braced = text.split(omittingEmptySubsequences: false) { "{}".contains($0) }
    if braced.count == 3, braced[1].contains(",") {
      return doubt(advice, braced[1].split(separator: ",").map { "\(braced[0])\($0)\(braced[2])" })
    }
    if text.hasPrefix("[\"") || text.hasPrefix("['"), text.hasSuffix("]") {
      let items = text.dropFirst().dropLast().split(separator: ",")
      return doubt(advice, items.map { $0.trimmed.dropFirst().dropLast() })
    }
    // `*,v` is one pattern, and so is `[,;]`.
    let parts = text.split { ",;|".contains($0) }.filter { $0 != "*" }
    if parts.count > 1, !text.contains("[") {
      return doubt(advice, parts.map { $0.drop(while: \.isWhitespace) })
    }
    return words.dropFirst().contains { $0.hasPrefix("*.") || $0.hasPrefix(".") } ? doubt(advice, words) : nil
  }
}

extension OptionValues {
  /// A shell makes `--exclude *.key` into `--exclude a.key b.key`, which would send the second.
  func refuseExpandedPatterns() throws(UsageError) {
    for (value, operand) in valuesBeforeOperands(of: .exclude) {
      let (first, second) = (BytePath(value), BytePath(operand))
      guard first.parent == second.parent, let name = first.lastComponent, let other = second.lastComponent,
        !operands.contains(where: { BytePath($0).lastComponent == name }),
        let dot = name.bytes.lastIndex(of: UInt8(ascii: ".")),
        other.bytes.reversed().starts(with: name.bytes[dot...].reversed())
          || other.bytes.starts(with: name.bytes),
        Self.kind(of: value) == .file, Self.kind(of: operand) == .file
      else { continue }
      throw UsageError(
        "--exclude takes one pattern, so '\(second)' would be sent; put quotes around a pattern with *, "
          + "or if that is meant, write --exclude=\(shellWord(value))")
    }
  }
}
