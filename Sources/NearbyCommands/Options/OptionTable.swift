/// A command's whole interface: its operands, subcommands and options.
struct OptionTable: Sendable {
  struct Subcommand: Sendable {
    let name: String
    /// The operand as `--help` shows it; empty if there is none, and in brackets if it may be left out.
    let operand: String
    let help: String
    /// What a shell completes the operand from, where that is not the table's `operandValue`.
    var words: [String]?
  }

  let command: String
  let summary: String
  /// What follows the options in the usage line.
  let operands: String
  /// How a shell completes an operand.
  let operandValue: Option.Value
  var subcommands: [Subcommand] = []
  /// The options, under the headings of `--help`.
  let groups: [(title: String, options: [Option])]
  /// The last lines of `--help`.
  let examples: [String]

  static let all: [OptionTable] = [.nearsend, .nearrecv, .nearget, .nearpeer]

  var options: [Option] { groups.flatMap(\.options) }

  /// The option with this long name, and whether the name is the one that turns it off.
  func option(named name: String) -> (option: Option, isOpposite: Bool)? {
    if let option = options.first(where: { $0.name == name }) { return (option, false) }
    return options.first { $0.oppositeName == name }.map { ($0, true) }
  }
}
