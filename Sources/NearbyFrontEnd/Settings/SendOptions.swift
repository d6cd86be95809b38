extension Option {
  static let to: Option = Option(
    "to", "t", value: .peer,
    help:
      "Send to this name, 'pattern*', ID, IP address or HOST:PORT; repeatable (default: choose from a list)",
    repetition: .lists)
  static let all: Option = Option(
    "all", help: "Send to every receiver nearby", rivals: ["to", "list", "web", "share"],
    scope: .commandLine)
  static let unconfirmed: Option = Option(
    "yes", "y", help: "Ask nothing, and take strangers too: for --all, a pattern or --share", scope: .section)
  static let list: Option = Option("list", "l", help: "List the receivers nearby", scope: .commandLine)
  static let wait: Option = Option(
    "wait", value: .time, help: "How long to look for peers (default: 10s; 1s for a list)")
  static let timeout: Option = Option(
    "timeout", value: .time, help: "How long to wait for an answer to the offer (default: 60s)")
  static let retry: Option = Option(
    "retry", value: .time, help: "How long to keep redialling after a lost link (default: 60s)")
  static let text: Option = Option(
    "text", value: .text("TEXT"), help: "Send a message; - reads it from standard input",
    scope: .commandLine)
  static let clipboard: Option = Option(
    "clipboard", help: "Send the clipboard: text as a message, an image or copied files as files",
    rivals: ["text", "as", "check", "remove-source"], scope: .commandLine)
  static let streamName: Option = Option(
    "as", value: .text("NAME"), help: "The file name for standard input, given as the PATH -, or a pipe",
    scope: .commandLine)
  static let exclude: Option = Option(
    "exclude", value: .text("PATTERN"), help: "Leave out what matches, by gitignore's rules; repeatable",
    repetition: .accumulates)
  static let excludeFrom: Option = Option(
    "exclude-from", value: .file, help: "Read such patterns from a file; repeatable",
    repetition: .accumulates)
  static let gitignore: Option = Option("gitignore", help: "Also leave out what git ignores")
  static let into: Option = Option(
    "into", value: .text("FOLDER"), help: "Put it all in this folder below the receiver's own")
  static let update: Option = Option(
    "update", "u", help: "Replace files that differ, but not the receiver's own work")
  static let force: Option = Option(
    "force",
    help: "Replace that too, take a missing disk for gone, and remove sources whose copies lack attributes",
    scope: .commandLine)
  static let mirror: Option = Option(
    "mirror", help: "Make each folder there the same as here, moving what else it holds to the trash",
    rivals: ["remove-source", "text", "clipboard", "web"], scope: .commandLine)
  static let maxDelete: Option = Option(
    "max-delete", value: .countOrAll,
    help: "With --mirror: remove nothing if over N files would go (default: half of the copy)",
    scope: .commandLine)
  static let watchPaths: Option = Option(
    "watch", help: "With --update or --mirror: keep running, and send changes as they happen",
    rivals: ["check", "remove-source", "files-from", "text", "clipboard", "as", "web", "share", "dry-run"],
    scope: .commandLine)
  static let background: Option = Option(
    "background", help: "With --watch: after a first pass, go on as a systemd user unit, at each login too",
    scope: .commandLine)
  static let warnAfter: Option = Option(
    "warn-after", value: .time, help: "Say on the desktop when a watch is behind for so long (default: 1h)",
    scope: .section)
  static let archive: Option = Option(
    "archive", "a", help: "Also keep hard links, user.* attributes, ACLs, and modes without the umask")
  static let backup: Option = Option(
    "backup", help: "Have every version stay in the receiver's trash for the full time")
  static let keepNewer: Option = Option(
    "keep-newer", help: "Leave alone files that are newer at the receiver")
  static let checksum: Option = Option("checksum", help: "Read every byte, even of files that seem unchanged")
  static let check: Option = Option(
    "check", help: "Write nothing; name the files that the receiver lacks or holds differently",
    rivals: ["update", "remove-source"], scope: .commandLine)
  static let removeSource: Option = Option(
    "remove-source", help: "Delete each file once every recipient has it on disk", scope: .commandLine)
  static let verify: Option = Option(
    "verify", help: "Send no contents until you have confirmed the comparison code")
  static let followLinks: Option = Option(
    "follow-links", "L", help: "Send what links inside folders point to")
  static let dryRun: Option = Option(
    "dry-run", "n", help: "Print what would be offered", scope: .commandLine)
  static let limit: Option = Option("limit", value: .size, help: "Send at most this many bytes a second")
  static let relay: Option = Option(
    "relay",
    help: "Have recipients pass it on to each other (default: for --all and patterns; see --no-relay)")
  static let compress: Option = Option(
    "compress", value: .choice(["auto", "off", "zstd", "deflate"]),
    help: "Compress on the way (default: auto, only while that is faster)")
  static let contents: Option = Option(
    "contents", help: "Send what is in each named folder, not the folder",
    rivals: ["text", "clipboard", "files-from"], scope: .commandLine)
  static let filesFrom: Option = Option(
    "files-from", value: .file,
    help: "Send the paths that FILE lists, with their folders; - reads standard input",
    rivals: ["text", "clipboard", "as", "mirror"], scope: .commandLine)
  static let nulSeparated: Option = Option(
    "null", "0", help: "In that list, each path ends with a NUL, not a line end", scope: .commandLine)
  static let share: Option = Option(
    "share",
    help: "Let others fetch the PATHs with nearget until stopped; ask, unless --to or --yes lets them in",
    rivals: [
      "list", "text", "clipboard", "as", "into", "update", "max-delete", "check", "remove-source", "verify",
      "follow-links",
      "mirror", "backup", "keep-newer", "checksum", "archive", "watch", "contents", "files-from",
    ], scope: .commandLine)
  static let publicFolder: Option = Option(
    "public", help: "With --share: also share the desktop's Public folder", scope: .commandLine)
  static let sharePort: Option = Option(
    "port", value: .port, help: "The share's port (default: 24818, or any free one if that is taken)",
    scope: .section)
}

extension OptionTable {
  package static let nearsend: OptionTable = OptionTable(
    command: "nearsend",
    summary: "Send files, folders or text to a nearby machine that runs nearrecv.",
    operands: "PATH...",
    operandValue: .file,
    groups: [
      (
        "Choosing the receiver",
        [.to, .all, .unconfirmed, .list, .sendingProtocol, .wait, .timeout, .retry, .verify, .relay]
      ),
      (
        "Choosing what to send",
        [
          .text, .clipboard, .streamName, .contents, .filesFrom, .nulSeparated, .exclude, .excludeFrom,
          .gitignore, .followLinks, .dryRun,
        ]
      ),
      ("What happens to it", [.into, .update, .force, .check, .removeSource, .limit, .compress, .noHistory]),
      (
        "Keeping a copy current",
        [.mirror, .maxDelete, .watchPaths, .background, .warnAfter, .archive, .backup, .keepNewer, .checksum]
      ),
      ("For others to fetch", [.share, .publicFolder, .sharePort, .noNotify.inSection]),
      (
        "To a phone or a browser",
        [.qrCode, .webDownloads, .webPort, .noHTTPS, .oneDownload, .keepAddress, .renewAddress]
      ),
      ("Common options", Option.common),
    ],
    examples: [
      ("photos/ film.mkv", "Choose the receiver from a list"),
      ("--to desk report.pdf", "Send to the machine named desk"),
      ("--to desk --mirror photos/", "Make desk's copy the same as this one"),
    ],
    essentials: [
      (.to, "Send to this name, 'pattern*' or IP address"),
      (.list, "List the receivers nearby"),
      (.webDownloads, "Show a QR code, for a phone or any browser"),
      (.text, "Send a message"),
      (.into, "Put it in this folder below the receiver's own"),
      (.exclude, "Leave out what matches, as in .gitignore"),
      (.update, "Replace older copies there, which go to the trash"),
      (.mirror, "Also move files that are gone here to the trash there"),
      (.watchPaths, "With --update or --mirror: keep sending changes"),
      (.background, "With --watch: go on in the background, at each login"),
      (.check, "Change nothing; name what is missing or different"),
      (.share, "Let others fetch the PATHs with nearget"),
    ])
}
