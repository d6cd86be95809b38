import Nearby
import NearbySystem
import NearbyTransfer

extension Source.Options {
  /// Takes the patterns of `--exclude-from` and then of `--exclude`. It blocks.
  ///
  /// A pattern in a file serves many runs, so its matching nothing is worth a word only where it also
  /// looks like a mistake.
  mutating func addExclusions(from options: OptionValues) throws {
    for file in options.allBytes(.excludeFrom).map(BytePath.init) {
      guard let contents = try SmallFile(file).read() else {
        throw NearbyError(.unreadableSource, "the file given to --exclude-from does not exist: \(file)")
      }
      let lines = TextFile(decoding: contents).lines
      exclusionLines += lines.map(\.bytes)
      // Such lines come in numbers, and one notice of each kind will do.
      var given: Set<String> = []
      for line in lines {
        guard let advice = Self.likelyMistake(in: line.bytes), given.insert(advice).inserted else { continue }
        noticesIfUnmatched[line.bytes] =
          "\(file):\(line.number): '\(BytePath(line.bytes))' matches nothing; \(advice)"
      }
    }
    let typed = options.withoutDefaults.allBytes(.exclude)
    for pattern in options.allBytes(.exclude) {
      exclusionLines.append(pattern)
      let advice = Self.likelyMistake(in: pattern)
      if typed.contains(pattern) {
        noticesIfUnmatched[pattern] =
          "--exclude '\(BytePath(pattern))' matches nothing; \(advice ?? "--dry-run shows the paths")"
      } else if let advice {
        noticesIfUnmatched[pattern] =
          "'exclude = \(BytePath(pattern))' in the config file matches nothing; \(advice)"
      }
    }
  }

  private static func likelyMistake(in pattern: [UInt8]) -> String? {
    let text = String(decoding: pattern, as: UTF8.self)
    let words = text.split(separator: " ")
    guard !text.hasPrefix("#") else { return nil }
    if words.count > 1, ["-", "+", "exclude", "include"].contains(words[0]) {
      return "that is rsync's form: write a pattern alone, or after ! to include"
    }
    if text.hasPrefix("$HOME") || text.hasPrefix("${HOME}") { return "write ~/ for the home folder" }
    // `*,v` is one pattern, and so is `[,;]`.
    let isList =
      !text.contains("[") && text.split { ",;|".contains($0) }.count { $0 != "*" } > 1
      || words.dropFirst().contains { $0.hasPrefix("*.") || $0.hasPrefix(".") }
    return isList ? "it is one pattern, not a list: give each by itself" : nil
  }
}
