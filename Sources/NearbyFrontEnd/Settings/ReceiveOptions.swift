extension Option {
  static let yes: Option = Option("yes", "y", help: "Accept from anyone", rivals: ["trusted-only"])
  static let trustedOnly: Option = Option("trusted-only", help: "Decline strangers without asking")
  static let ask: Option = Option(
    "ask", help: "With no terminal, hold a stranger's offer for a notification or nearpeer to answer")
  static let from: Option = Option(
    "from", value: .deviceID, help: "Accept this sender and no other; repeatable", repetition: .lists)
  static let noRelay: Option = Option(
    "no-relay", help: "Exchange no pieces with the other recipients of a send")
  static let allowMirror: Option = Option(
    "allow-mirror", help: "Let trusted devices mirror folders, which removes files, without asking")
  static let dir: Option = Option(
    "dir", value: .folder, help: "The same as DIR, for the config file (default: ~/Downloads/Nearby)")
  static let bySender: Option = Option("by-sender", help: "Save under a folder for each sender")
  static let once: Option = Option("once", "1", help: "Exit after the first accepted transfer")
  static let idleTimeout: Option = Option(
    "timeout", value: .time, help: "Give up, with status 4, if nothing is accepted in this time",
    scope: .section)
  static let port: Option = Option(
    "port", value: .port, help: "Listen on this port (default: 24816, or any free one if that is taken)")
  static let hidden: Option = Option("hidden", help: "Do not advertise; be reachable by address only")
  static let knownNetworks: Option = Option(
    "known-networks", help: "Be visible to everyone only on networks where 'nearpeer visible' said so")
  static let onConflict: Option = Option(
    "on-conflict", value: .choice(["rename", "overwrite", "skip"]),
    help: "What to do with a different file of the same name (default: rename)")
  static let maxSize: Option = Option(
    "max-size", value: .size, help: "Decline larger offers, and stop a stream that passes this size")
  static let stdout: Option = Option(
    "stdout", help: "Write one incoming file or stream to standard output, then exit",
    rivals: ["dir", "by-sender", "exec"], scope: .commandLine)
  static let exec: Option = Option(
    "exec", value: .text("COMMAND"), help: "Run this after each transfer, with the saved paths as \"$@\"")
  static let keepTrash: Option = Option(
    "keep-trash", value: .lifetime,
    help: "How long to keep replaced and removed files in the trash (default: 14d)")
  static let noSync: Option = Option("no-sync", help: "Confirm without flushing to disk")
  static let copy: Option = Option("copy", help: "Put a trusted sender's message on the clipboard")
  static let noNotify: Option = Option("no-notify", help: "Show no desktop notifications")
}

extension OptionTable {
  package static let nearrecv: OptionTable = OptionTable(
    command: "nearrecv",
    summary: "Receive files, folders and text from nearby machines, into DIR.",
    operands: "[DIR]",
    operandValue: .folder,
    groups: [
      ("Whom to accept", [.yes, .trustedOnly, .ask, .from, .allowMirror, .maxSize, .noRelay]),
      (
        "Where it goes",
        [
          .dir, .bySender, .onConflict, .stdout, .keepTrash, .noSync,
          .force.saying("Forget the disks that are missing, and save where they were"),
        ]
      ),
      ("After a transfer", [.once, .idleTimeout, .exec, .copy, .noNotify, .noHistory]),
      (
        "Being reached",
        [
          .port, .hidden, .knownNetworks, .webUploads, .webPort, .noHTTPS, .keepAddress, .renewAddress,
          .localSend, .localSendPIN, .quickShare,
        ]
      ),
      ("Common options", Option.common),
    ],
    examples: [
      ("", "Ask first, and save in ~/Downloads/Nearby"),
      ("--trusted-only ~/in", "Take only what paired devices send"),
      ("--stdout | tar x", "Unpack one archive as it arrives"),
    ],
    essentials: [
      (.yes, "Accept from anyone, without asking"),
      (.trustedOnly, "Decline strangers, without asking"),
      (.allowMirror, "Let trusted devices mirror folders, without asking"),
      (.once, "Exit after one transfer"),
      (.bySender, "Save under a folder for each sender"),
      (.onConflict, "When a name is taken (default: rename)"),
      (.maxSize, "Decline offers larger than this, such as 50M"),
      (.exec, "Run this after each transfer, with the paths as \"$@\""),
      (.webUploads, "Show a QR code, for uploads from any browser"),
      (.quickShare, "Also receive from Android, by Quick Share"),
      (.localSend, "Also receive from LocalSend apps"),
      (.name, "The name that senders see (default: the host name)"),
    ])
}
