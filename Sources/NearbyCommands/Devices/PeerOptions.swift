extension Option {
  static let renew: Option = Option(
    "renew", help: "With id: replace this device's key; others must then trust it anew",
    isConfigurable: false)
  static let peerWait: Option = Option(
    Option.wait.name, value: .time, help: "How long to look for peers (default: 10s; 1.5s for doctor)")
  static let count: Option = Option(
    "count", "c", value: .count, help: "With ping: how many round trips (default: 4)")
}

extension OptionTable {
  static let nearpeer: OptionTable = OptionTable(
    command: "nearpeer",
    summary: "Manage this device's identity and the devices it knows, and test the network.",
    operands: "COMMAND",
    operandValue: .peer,
    subcommands: [
      Subcommand(name: "id", operand: "", help: "Print this device's ID"),
      Subcommand(name: "trust", operand: "ID|NAME", help: "Accept that device's offers without asking"),
      Subcommand(name: "forget", operand: "ID|NAME", help: "Drop a device's key and any trust in it"),
      Subcommand(name: "known", operand: "", help: "List the stored devices"),
      Subcommand(name: "names", operand: "", help: "Print the names of known and nearby peers, one a line"),
      Subcommand(name: "history", operand: "", help: "List what was sent, received and declined"),
      Subcommand(name: "ping", operand: "PEER", help: "Print round-trip times to a receiver"),
      Subcommand(name: "doctor", operand: "", help: "Say why peers cannot be seen or reached"),
    ],
    groups: [
      ("Options", [.renew, .count, .peerWait]),
      ("Looking back", [.since, .historyPeer, .clear]),
      ("Common options", Option.common),
    ],
    examples: [
      "nearpeer trust laptop      find it, show its ID and ask",
      "nearpeer forget desk       after desk was reinstalled",
    ])
}
