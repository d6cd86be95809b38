import NearbyFrontEnd

extension OptionTable {
  private static let helpColumn: Int = 27
  private static let helpWidth: Int = 80

  /// What `--help` prints, which fits 24 rows together with the next prompt.
  var helpText: String {
    let commands = subcommands.filter(\.isEssential).flatMap(Self.row)
    let options = essentials.flatMap { Self.row($0.option.synopsis, $0.gist) }
    let rest = subcommands.isEmpty ? "option" : "command and option"
    let end = "'\(command) --help-all' lists every \(rest); see also 'man \(command)'."
    return (opening + [""] + commands + options + ["", end]).joined(separator: "\n")
  }

  /// What `--help-all` prints.
  var fullHelpText: String {
    var lines = opening
    if !subcommands.isEmpty { lines += ["", "Commands:"] + subcommands.flatMap(Self.row) }
    for group in groups {
      lines += ["", group.title + ":"] + group.options.flatMap { Self.row($0.synopsis, $0.help) }
    }
    lines.append("")
    if options.contains(where: { $0.value == .size }) {
      lines.append("A SIZE is 500k, 10M, 1.5GB or 2GiB.")
    }
    if options.contains(where: { $0.value == .time || $0.value == .lifetime }) {
      lines.append("A TIME is 30, 1.5s, 2m, 8h or forever.")
    }
    lines.append("Defaults come from ~/.config/nearby/config; --no-OPTION turns a switch off.")
    return (lines + ["", "See 'man \(command)' for the rest."]).joined(separator: "\n")
  }

  private var opening: [String] {
    let width = examples.map(\.words.count).max() ?? 0
    return ["Usage: \(command) [OPTION]... \(operands)", summary, ""]
      + examples.map {
        "  \(command) \($0.words)\(String(repeating: " ", count: width - $0.words.count))  \($0.gist)"
      }
  }

  private static func row(_ subcommand: Subcommand) -> [String] {
    row("  \(subcommand.name) \(subcommand.operand)", subcommand.help)
  }

  /// A term and its wrapped description, which starts on a line of its own if the term is long.
  private static func row(_ term: String, _ description: String) -> [String] {
    let margin = String(repeating: " ", count: helpColumn - 1)
    var lines = term.count < margin.count ? [] : [term]
    var line = lines.isEmpty ? term + margin.dropFirst(term.count) : margin
    for word in description.split(separator: " ") {
      if line.count + word.count >= helpWidth, line != margin {
        lines.append(line)
        line = margin
      }
      line += " " + word
    }
    return lines + [line]
  }
}

extension Option {
  fileprivate var synopsis: String {
    let short = letter.map { "-\($0)," } ?? "   "
    return "  \(short) --\(name)" + (value.map { " " + $0.placeholder } ?? "")
  }
}
