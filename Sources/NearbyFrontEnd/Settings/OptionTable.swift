/// A command's whole interface: its operands, subcommands and options.
package struct OptionTable: Sendable {
  package struct Subcommand: Sendable {
    package let name: String
    /// The operand as `--help` shows it; empty if there is none, and in brackets if it may be left out.
    package let operand: String
    package let help: String
    /// What a shell completes the operand from, where that is not the table's `operandValue`.
    package var words: [String]?
    /// Whether `--help` lists it, and not only `--help-all`.
    package var isEssential: Bool = true

    package var takesPath: Bool { operand.contains("PATH") }
  }

  package let command: String
  package let summary: String
  /// What follows the options in the usage line.
  package let operands: String
  /// How a shell completes an operand.
  package let operandValue: Option.Value
  package var subcommands: [Subcommand] = []
  /// The options, under the headings of `--help-all`.
  package let groups: [(title: String, options: [Option])]
  /// What follows the command's name in each example, and what that does. Both kinds of help begin with these.
  package let examples: [(words: String, gist: String)]
  /// The options that most people need, which are all that `--help` lists.
  package let essentials: [(option: Option, gist: String)]

  package static let all: [OptionTable] = [.nearsend, .nearrecv, .nearget, .nearpeer]

  package var options: [Option] { groups.flatMap(\.options) }

  /// The option with this long name, and whether the name is the one that turns it off.
  package func option(named name: String) -> (option: Option, isOpposite: Bool)? {
    if let option = options.first(where: { $0.name == name }) { return (option, false) }
    return options.first { $0.oppositeName == name }.map { ($0, true) }
  }
}
