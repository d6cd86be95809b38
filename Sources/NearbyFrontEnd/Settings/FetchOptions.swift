extension Option {
  static let sharer: Option = Option(
    "from", "f", value: .peer,
    help: "Fetch from this name, ID, IP address or HOST:PORT (default: choose from a list)", scope: .section)
  static let listShares: Option = Option(
    "list", "l", help: "List who shares; with --from, what is at PATH", rivals: ["check", "mirror"],
    scope: .commandLine)
  static let fetchFolder: Option = Option(
    "dir", value: .folder, help: "Save in this folder (default: the working folder)", scope: .section)
  static let complete: Option = Option(
    "complete", value: .text("LINE"), help: "For shells: print the PATHs that could end this command line",
    scope: .commandLine)

  /// The same option in other words, and among other options.
  func saying(_ help: String, rivals: [String] = []) -> Option {
    Option(
      name, letter, value: value, help: help, repetition: repetition, rivals: rivals,
      scope: scope)
  }
}

extension OptionTable {
  package static let nearget: OptionTable = OptionTable(
    command: "nearget",
    summary: "Fetch files and folders from a nearby machine that runs nearsend --share.",
    operands: "[PATH]...",
    operandValue: .sharedPath,
    groups: [
      (
        "Choosing the share",
        [
          .sharer, .listShares, .wait.inSection,
          .timeout.saying("How long to wait to be let in (default: 60s)").inSection,
          .retry.inSection,
          .verify.saying("Ask for nothing until you have confirmed the comparison code").inSection, .complete,
        ]
      ),
      (
        "Choosing what to fetch",
        [
          .exclude.inSection, .excludeFrom.inSection,
          .limit.saying("Fetch at most this many bytes a second").inSection,
          .dryRun.saying("Write nothing; name what would be fetched or removed", rivals: ["list", "check"]),
        ]
      ),
      (
        "Where it goes",
        [
          .fetchFolder,
          .stdout.saying(
            "Write the one file to standard output",
            rivals: ["dir", "list", "dry-run", "update", "check", "mirror", "archive"]),
          .onConflict.inSection, .keepTrash, .noSync.inSection, .noHistory,
        ]
      ),
      (
        "Keeping a copy current",
        [
          .update.saying("Replace files that differ, but not your own work").inSection,
          .force.saying("Replace that too, and save where a disk that is missing was"),
          .check.saying(
            "Write nothing; name the files that are missing or different here", rivals: ["update"]),
          .mirror.saying("Make each folder the same as there, moving what else it holds to the trash"),
          .maxDelete, .archive, .backup.saying("Have every version stay in the trash for the full time"),
          .keepNewer.saying("Leave alone files that are newer here"), .checksum,
        ]
      ),
      ("Common options", Option.common),
    ],
    examples: [
      ("", "Choose a share, and browse it"),
      ("--from attic films/heat.mkv", "Fetch one file"),
      ("--from attic --update music", "Bring a copy up to date"),
    ],
    essentials: [
      (.sharer, "Fetch from this name or IP address"),
      (.listShares, "List who shares; with --from, what is at PATH"),
      (.fetchFolder, "Save in this folder (default: the working folder)"),
      (.stdout, "Write the one file to standard output"),
      (.exclude, "Leave out what matches, as in .gitignore"),
      (.update, "Replace older copies here, which go to the trash"),
      (.mirror, "Also move files that are gone there to the trash here"),
      (.dryRun, "Change nothing; name what would be fetched or removed"),
      (.limit, "Fetch at most this many bytes a second, such as 10M"),
    ])
}
