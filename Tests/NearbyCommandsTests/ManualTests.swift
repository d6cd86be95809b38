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

  @Test func theConfigPagesExampleIsValid() throws {
    let page = try lines(of: "nearby.conf.5").map { $0.joined(separator: " ") }
    let example = page.drop { $0 != ".Bd -literal" }.dropFirst().prefix { $0 != ".Ed" }
    let file = try ConfigFile(lines: Array(example), path: "example", home: [])
    #expect(file.defaults(for: .nearsend).allTexts(.exclude) == ["*.tmp", ".DS_Store"])
  }
}
