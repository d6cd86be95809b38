import Testing

@testable import NearbyCommands
@testable import NearbyFrontEnd

@Suite struct ConfigTests {
  private func defaults(_ lines: String..., for table: OptionTable = .nearrecv) throws -> OptionValues {
    try ConfigFile(lines: lines, path: "config", home: Array("/home/u".utf8)).defaults(for: table)
  }

  @Test(arguments: [
    "max-size=2G", "  max-size  =  2G  ", "MAX_SIZE = 2g", "max-size = \"2G\"", "max-size = '2G' # plenty",
    "max-size = 2G\t# plenty", "max-size: 2G", "--max-size 2G", "max-size = “2G”", "max-size\u{A0}= 2 G",
  ])
  func everySpellingReadsTheSame(line: String) throws {
    #expect(try defaults("# comment", "", "; another", line).size(.maxSize) == 2_000_000_000)
  }

  @Test(arguments: [
    #"echo "a # b" "$@""#, #""$HOME/bin/x" "$@""#, "echo $# it's", #"printf '%s\n' "$@" >> log"#,
  ])
  func aCommandKeepsItsOwnQuotes(command: String) throws {
    #expect(try defaults("exec = " + command).text(.exec) == command)
  }

  @Test func switchesAndHomePaths() throws {
    let values = try defaults("yes", "hidden = Off", "sync = false", "dir = ~/in")
    #expect(values.has(.yes) && !values.has(.hidden) && values.has(.noSync))
    #expect(values.text(.dir) == "/home/u/in")
  }

  @Test func aSectionWinsForItsCommandAlone() throws {
    let lines = ["name = all", "to = desk", "[ NearRecv ]", "name = drop"]
    let file = try ConfigFile(lines: lines, path: "config", home: [])
    #expect(file.defaults(for: .nearrecv).text(.name) == "drop")
    #expect(file.defaults(for: .nearsend).text(.name) == "all")
  }

  @Test func aReleasedKeyOutsideASectionReachesOnlyTheCommandsThatHadIt() throws {
    let lines = ["dir = /in", "wait = 3", "[all]", "dir = /in"]
    let file = try ConfigFile(lines: lines, path: "config", home: [])
    #expect(OptionTable.all.map { file.defaults(for: $0).text(.dir) } == [nil, "/in", nil, nil])
    #expect(OptionTable.all.map { file.defaults(for: $0).text(.wait) } == ["3", nil, nil, "3"])
  }

  /// Stored files rest on these lists. An option that a command gains joins them only under a name that is new.
  @Test func aStoredKeyOutsideASectionReachesNoFurtherCommand() {
    let common = "name interface radio direct-wifi json quiet verbose "
    let stored = [
      "nearsend": """
      to protocol wait timeout retry verify exclude exclude-from gitignore follow-links into update limit compress \
      no-history archive backup keep-newer checksum web-port no-https keep-address
      """,
      "nearrecv": """
      yes trusted-only ask from allow-mirror max-size dir by-sender on-conflict keep-trash no-sync once exec copy \
      no-notify no-history port hidden web-port no-https keep-address localsend localsend-pin
      """,
      "nearget": "keep-trash no-history archive backup keep-newer checksum",
      "nearpeer": "count wait",
    ].mapValues { Set((common + $0).split(separator: " ").map(String.init)) }
    for table in OptionTable.all {
      let reached = Set(table.options.filter { $0.scope == .anywhere }.map(\.name))
      #expect(reached.intersection(stored.values.joined()) == stored[table.command])
    }
    #expect(
      OptionTable.all.allSatisfy { $0.option(named: "force")?.option.scope ?? .commandLine == .commandLine })
  }

  @Test func aStoredHTTPSKeyKeepsItsMeaning() throws {
    #expect(
      try ["https", "https = on", "https = false"].map { try defaults($0).has(.noHTTPS) } == [
        false, false, true,
      ])
  }

  @Test(arguments: ["always", "clear", "watch"], ["", "[nearpeer]"])
  func someKeysAreNeverDefaults(key: String, section: String) {
    #expect(throws: UsageError("config:2: '\(key)' works only on the command line")) {
      try defaults(section, key, for: .nearpeer)
    }
  }

  @Test func theCommandLineWins() throws {
    let config = try defaults("to = a", "exclude = *.o", "update", "gitignore", for: .nearsend)
    let values = try parse("--to", "b", "--exclude", "!x.o", "--check", "--no-gitignore").over(config)
    #expect(values.allTexts(.to) == ["b"])
    #expect(values.allTexts(.exclude) == ["*.o", "!x.o"])
    #expect(!values.has(.update) && !values.has(.gitignore))
    #expect(try !parse("--trusted-only", by: .nearrecv).over(defaults("yes")).has(.yes))
  }

  @Test(arguments: [
    ("remove-source", "'remove-source' works only on the command line"),
    ("web", "'web' works only on the command line and under [nearrecv]"),
  ])
  func whatDeletesOrPublishesFilesIsAskedForEachTime(line: String, problem: String) {
    #expect(throws: UsageError("config:1: " + problem)) { try defaults(line, for: .nearsend) }
  }

  @Test(arguments: [
    ("prot = 1", "unknown key 'prot'; did you mean 'port'?"),
    ("port = high", "'port' needs a port from 0 to 65535, not 'high'"),
    ("port", "'port' needs a value: port = N"),
    ("yes = maybe", "'yes' needs true or false, not 'maybe'"),
    ("name = \"box", "the value lacks its closing \""),
    ("to = desk", "'to' is an option of nearsend; move it under [nearsend]"),
    ("stdout", "'stdout' works only on the command line"),
    ("[recv]", "unknown section [recv]; use [nearsend], [nearrecv], [nearget], [nearpeer] or [all]"),
  ])
  func aMistakeNamesTheFileAndLine(line: String, problem: String) {
    #expect(throws: UsageError("config:3: " + problem)) { try defaults("[nearrecv]", "", line) }
  }
}
