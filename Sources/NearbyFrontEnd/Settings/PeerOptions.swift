import NearbyService

extension Option {
  static let renew: Option = Option(
    "renew", help: "With id: replace this device's key; others must then trust it anew",
    scope: .commandLine)
  static let peerWait: Option = Option(
    Option.wait.name, value: .time, help: "How long to look for peers (default: 10s; 1.5s for doctor)")
  static let count: Option = Option(
    "count", "c", value: .count, help: "With ping: how many round trips (default: 4)")
  static let watchStatus: Option = Option(
    "watch", help: "With status: a live screen, with keys to accept, decline, look inside and cancel",
    scope: .commandLine)
  static let always: Option = Option(
    "always", help: "With accept: trust the sender from now on", scope: .commandLine)
  static let acceptInto: Option = Option(
    "dir", value: .folder, help: "With accept or restore: save it there; with trust: the device's own folder",
    scope: .commandLine)
  static let grantMirror: Option = Option(
    "allow-mirror", help: "With trust: let it mirror unasked, in its own --dir alone", scope: .commandLine)
  static let code: Option = Option(
    "code", value: .text("DIGITS"), help: "With accept, for a pairing: the code that the other device shows",
    scope: .commandLine)
  static let visibleFor: Option = Option(
    "for", value: .time, help: "With visible: change back after this time", scope: .commandLine)
  static let since: Option = Option(
    "since", value: .text("TIME|DATE"), help: "With history: only from then on, as in 2h or 2025-01-31",
    scope: .commandLine)
  static let historyPeer: Option = Option(
    "peer", value: .peer, help: "With history: only this device", scope: .commandLine)
  static let clear: Option = Option(
    "clear", help: "With history: forget the entries, rather than list them", scope: .commandLine)
  static let undoFrom: Option = Option(
    "from", value: .peer, help: "With trash or restore: this device's own earlier copies at that receiver",
    scope: .commandLine)
  static let at: Option = Option(
    "at", value: .text("TIME|DATE"), help: "With restore: as it was then, as in 2h, 1w or yesterday",
    scope: .commandLine)
  static let empty: Option = Option("empty", help: "With trash: delete that for good", scope: .commandLine)
  static let surely: Option = Option("yes", "y", help: "With --empty: do not ask", scope: .commandLine)
}

extension OptionTable {
  package static let nearpeer: OptionTable = OptionTable(
    command: "nearpeer",
    summary: "Answer offers, get files back, pair with devices, and test the network.",
    operands: "COMMAND",
    operandValue: .peer,
    subcommands: [
      Subcommand(name: "id", operand: "", help: "Print this device's ID", isEssential: false),
      Subcommand(name: "status", operand: "", help: "List receivers, offers, transfers, watches and shares"),
      Subcommand(
        name: "accept", operand: "N", help: "Accept that offer, or a watch's held removals", words: []),
      Subcommand(name: "decline", operand: "N", help: "Decline it", words: [], isEssential: false),
      Subcommand(name: "cancel", operand: "N", help: "Stop that transfer, watch or share", words: []),
      Subcommand(
        name: "visible", operand: "[everyone|trusted|off]",
        help: "Show or change who can reach the receivers",
        words: Receiver.Visibility.allCases.map(\.rawValue), isEssential: false),
      Subcommand(
        name: "pair", operand: "[PEER]", help: "Trust each other by a code; without PEER, wait for it"),
      Subcommand(name: "trust", operand: "ID|NAME", help: "Accept that device's offers without asking"),
      Subcommand(
        name: "forget", operand: "PEER", help: "Forget a device and any trust in it, or an address"),
      Subcommand(name: "known", operand: "", help: "List the stored devices", isEssential: false),
      Subcommand(
        name: "names", operand: "", help: "Print the names of known and nearby peers, one a line",
        isEssential: false),
      Subcommand(name: "history", operand: "", help: "List what was sent, received and declined"),
      Subcommand(name: "trash", operand: "[PATH]", help: "List the earlier versions of a file or folder"),
      Subcommand(name: "restore", operand: "PATH", help: "Bring it back as it was before its last change"),
      Subcommand(
        name: "ping", operand: "PEER", help: "Print round-trip times to a receiver", isEssential: false),
      Subcommand(name: "doctor", operand: "", help: "Say why peers cannot be seen or reached"),
    ],
    groups: [
      ("Running a receiver", [.watchStatus, .always, .acceptInto, .grantMirror, .code, .visibleFor]),
      ("Options", [.renew, .count, .peerWait]),
      ("Looking back", [.since, .historyPeer, .clear, .undoFrom, .at, .empty, .surely]),
      ("Common options", Option.common),
    ],
    examples: [
      ("pair attic", "Compare a code, and trust each other"),
      ("restore --from attic notes/todo", "Get back an earlier version"),
    ],
    essentials: [
      (.undoFrom, "With trash or restore: look in that receiver's trash"),
      (.at, "With restore: as it was then, as in 2h or yesterday"),
      (.acceptInto, "With accept, restore or trust: the folder to save in"),
    ])
}
