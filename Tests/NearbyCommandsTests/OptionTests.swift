import Testing

@testable import NearbyCommands
@testable import NearbyFrontEnd

func parse(_ words: String..., by table: OptionTable = .nearsend) throws -> OptionValues {
  try ArgumentParser.parse(words.map { Array($0.utf8) }, by: table)
}

@Suite struct ArgumentParserTests {
  @Test func optionsMayComeInAnyFormAndOrder() throws {
    let values = try parse(
      "a", "--to=x", "-uLty", "b", "--to", "z", "-t=w", "--wait", "2m", "-", "--", "--list")
    #expect(values.allTexts(.to) == ["x", "y", "z", "w"])
    #expect(values.has(.update) && values.has(.followLinks) && !values.has(.list))
    #expect(values.time(.wait) == .seconds(120))
    #expect(values.operands == ["a", "b", "-", "--list"].map { Array($0.utf8) })
  }

  @Test func operandsAndPatternsKeepTheirBytes() throws {
    let values = try ArgumentParser.parse([[0xE9], Array("--exclude=".utf8) + [0xFF]], by: .nearsend)
    #expect(values.operands == [[0xE9]])
    #expect(values.allBytes(.exclude) == [[0xFF]])
  }

  @Test func aSwitchCanBeTurnedOffAgain() throws {
    #expect(try !parse("--update", "--no-update").has(.update))
    #expect(try !parse("--no-sync", "--sync", by: .nearrecv).has(.noSync))
  }

  @Test(arguments: [
    (["--tiemout", "3"], "unknown option '--tiemout'; did you mean '--timeout'?"),
    (["--dry"], "unknown option '--dry'; did you mean '--dry-run'?"),
    (["--JSON"], "unknown option '--JSON'; did you mean '--json'?"),
    (["-to", "box"], "unknown option '-to'; did you mean '--to'?"),
    (["—mirror", "p"], "unknown option '—mirror'; did you mean '--mirror'?"),
    (["–exclude=key", "p"], "unknown option '–exclude'; did you mean '--exclude'?"),
    (["--includes"], "unknown option '--includes'; see 'nearsend --help-all'"),
    (["--include"], "rsync's --include is --exclude '!PATTERN' here"),
    (["--bwlimit=5"], "rsync's --bwlimit is --limit SIZE here"),
    (["-avzH"], "rsync's -H is --archive here"),
    (["-chekc"], "unknown option '-chekc'; did you mean '--check'?"),
    (["--inclde-from"], "unknown option '--inclde-from'; see 'nearsend --help-all'"),
    (["--no-exclude"], "unknown option '--no-exclude'; see 'nearsend --help-all'"),
    (["--decompress"], "unknown option '--decompress'; see 'nearsend --help-all'"),
    (["--nogitignore"], "unknown option '--nogitignore'; did you mean '--no-gitignore'?"),
    (["--hidden"], "unknown option '--hidden'; it belongs to nearrecv"),
    (["--frobnicate"], "unknown option '--frobnicate'; see 'nearsend --help-all'"),
    (["-x"], "unknown option '-x'; see 'nearsend --help-all'"),
    (["--to"], "--to needs a value: --to PEER"),
    (["--list=3"], "--list takes no value"),
    (["--limit", "fast"], "--limit needs a size such as 500k, 10M, 1.5GB or 2GiB, not 'fast'"),
    (["--compress=lz4"], "--compress needs one of auto, off, zstd, deflate, not 'lz4'"),
    (["--web", "--archive"], "--web and --archive cannot be used together"),
    (["--remove-source", "--check"], "--remove-source and --check cannot be used together"),
  ])
  func aMistakeGetsOneClearLine(words: [String], message: String) {
    #expect(throws: UsageError(message)) {
      try ArgumentParser.parse(words.map { Array($0.utf8) }, by: .nearsend)
    }
  }

  @Test(arguments: ["--yes", "-y", "-1y"], ["false", "No", "off"])
  func anAnswerAfterASwitchIsNoFolder(option: String, answer: String) {
    #expect(throws: UsageError("\(option) takes no value")) {
      try ArgumentParser.parse([option, answer].map { Array($0.utf8) }, by: .nearrecv)
    }
  }

  @Test(arguments: OptionTable.all)
  func noTableUsesANameOrLetterTwice(table: OptionTable) {
    let names = table.options.map(\.name) + table.options.compactMap(\.oppositeName)
    let letters = table.options.compactMap(\.letter)
    #expect(Set(names).count == names.count)
    #expect(Set(letters).count == letters.count)
    #expect(table.options.flatMap(\.rivals).allSatisfy(names.contains))
  }

  @Test(arguments: OptionTable.all)
  func theWholeHelpFitsATerminalAndHasEveryOption(table: OptionTable) {
    #expect(table.fullHelpText.split(separator: "\n").allSatisfy { $0.count <= 80 })
    #expect(table.options.allSatisfy { table.fullHelpText.contains(" --\($0.name)") })
  }

  @Test(arguments: OptionTable.all)
  func theShortHelpShowsOnlyWhatTheCommandTakes(table: OptionTable) throws {
    for (option, _) in table.essentials {
      let own = try #require(table.option(named: option.name)).option
      #expect(own.letter == option.letter && own.value == option.value)
    }
    for example in table.examples {
      let words = example.words.split(separator: " ").prefix { $0 != "|" }
      _ = try ArgumentParser.parse(words.map { Array($0.utf8) }, by: table)
    }
  }
}

@Test(
  arguments: [
    ("desk:in/x", "desk", "in/x"), ("me@desk:~/in/", "desk", "in"), ("desk:", "desk", ""),
    ("desk:.", "desk", ""),
    ("[fe80::1%eth0]:in", "fe80::1%eth0", "in"), ("10.0.0.2:7001", "10.0.0.2:7001", ""),
    ("desk:2024", "desk", "2024"),
    ("./a:b", nil, nil), ("https://a/b", nil, nil), (":a", nil, nil), ("plain", nil, nil), ("", nil, nil),
    ("a]:b", "a]", "b"),
  ] as [(String, String?, String?)])
func anOperandIsReadAsScpWould(word: String, peer: String?, path: String?) {
  let place = RemoteOperand(Array(word.utf8))
  #expect(place.map { String(decoding: $0.peer, as: UTF8.self) } == peer)
  #expect(place.map { String(decoding: $0.path, as: UTF8.self) } == path)
}
