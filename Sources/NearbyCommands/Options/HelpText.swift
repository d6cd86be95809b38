import NearbyFrontEnd

extension OptionTable {
  private static let helpColumn: Int = 27
  private static let helpWidth: Int = 80

  /// What `--help` prints.
  var helpText: String {
    var lines = ["Usage: \(command) [OPTION]... \(operands)", summary]
    if !subcommands.isEmpty {
      lines += ["", "Commands:"] + subcommands.flatMap { Self.row("  \($0.name) \($0.operand)", $0.help) }
    }
    for group in groups {
      lines += ["", group.title + ":"] + group.options.flatMap { Self.row($0.synopsis, $0.help) }
    }
    lines.append("")
    if options.contains(where: { $0.value == .size }) {
      lines.append("A SIZE is 500k, 10M, 1.5GB or 2GiB.")
    }
    if options.contains(where: { $0.value == .time }) {
      lines.append("A TIME is 30, 1.5s, 2m, 8h or forever.")
    }
    lines.append("Defaults come from ~/.config/nearby/config; --no-OPTION turns a switch off.")
    lines += ["", "Examples:"] + examples.map { "  " + $0 }
    return (lines + ["", "See 'man \(command)' for the rest."]).joined(separator: "\n")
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
