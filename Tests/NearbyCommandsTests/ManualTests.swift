import Foundation
import Testing

@testable import NearbyCommands
@testable import NearbyFrontEnd

/// Keeps the man pages in agreement with the tables from which `--help` is made.
@Suite struct ManualTests {
  private func lines(of page: String) throws -> [[Substring]] {
    try String(contentsOfFile: "\(repository)/man/\(page)", encoding: .utf8).split(separator: "\n").map {
      $0.split(separator: " ")
    }
  }

  @Test(arguments: OptionTable.all)
  func aPageHasExactlyItsCommandsOptions(table: OptionTable) throws {
    let items = try lines(of: table.command + ".1").filter { $0.starts(with: [".It", "Fl"]) }
    let expected = table.options.map { option in
      let letter = option.letter.map { "Fl \($0) , " } ?? ""
      var value = option.value.map { " Ar " + $0.placeholder.lowercased() } ?? ""
      if case .choice(let words) = option.value { value = " Cm " + words.joined(separator: " | ") }
      return ".It \(letter)Fl -\(option.name)\(value)"
    }
    #expect(Set(items.map { $0.joined(separator: " ") }).symmetricDifference(expected) == [])
  }

  @Test func nearpeersPageHasExactlyItsCommands() throws {
    let items = try lines(of: "nearpeer.1").filter { $0.starts(with: [".It", "Cm"]) }
    #expect(items.map { String($0[2]) } == OptionTable.nearpeer.subcommands.map(\.name))
  }

  @Test(arguments: OptionTable.all)
  func theConfigPageSaysWhereEachKeyMayStand(table: OptionTable) throws {
    var listed: [Option.Scope: Set<String>] = [:]
    var (scope, applies): (Option.Scope?, Bool) = (nil, false)
    for words in try lines(of: "nearby.conf.5") {
      switch words.first {
      case ".Ss": scope = words.contains("section") ? .section : .commandLine
      case ".It": applies = words[1] == "all" || words[1] == table.command
      case ".El": applies = false
      case ".Cm" where applies:
        listed[try #require(scope), default: []].formUnion(
          words.dropFirst().filter { $0 != "," }.map(String.init))
      default: break
      }
    }
    for scope in [Option.Scope.section, .commandLine] {
      #expect(listed[scope, default: []] == Set(table.options.filter { $0.scope == scope }.map(\.name)))
    }
  }

  @Test func theConfigPagesExampleIsValid() throws {
    let page = try lines(of: "nearby.conf.5").map { $0.joined(separator: " ") }
    let example = page.drop { $0 != ".Bd -literal" }.dropFirst().prefix { $0 != ".Ed" }
    let file = try ConfigFile(lines: Array(example), path: "example", home: [])
    #expect(file.defaults(for: .nearsend).allTexts(.exclude) == ["*.tmp", ".DS_Store"])
  }
}
