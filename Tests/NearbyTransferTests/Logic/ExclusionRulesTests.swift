import Foundation
import NearbyTransfer
import Testing

struct ExclusionRulesTests {
  private static let git: String = "/usr/bin/git"
  private static let folders: [String] = ["a", "a/b", "a/b/a", "b", "b/ab", "build"]
  private static let names: [String] = [
    "aa", "ba", "c", "a.o", "B1", "-", "]", "#c", "!c", "c ", "*", "é", "\\",
  ]

  private func rules(_ lines: [String]) -> ExclusionRules {
    ExclusionRules(lines: lines.map { Array($0.utf8) })
  }

  @Test func theLastMatchDecides() {
    let rules = rules(["*.log", "!keep.log", "cache/"])
    #expect(rules.verdict(for: Array("a/b.log".utf8), isFolder: false) == true)
    #expect(rules.verdict(for: Array("a/keep.log".utf8), isFolder: false) == false)
    #expect(rules.verdict(for: Array("cache".utf8), isFolder: true) == true)
    #expect(rules.verdict(for: Array("cache".utf8), isFolder: false) == nil)
  }

  @Test func commentsAndBlankLinesAreNoRules() {
    #expect(rules(["", "   ", "# note", "!", "/", "[a"]).isEmpty)
  }

  @Test(.timeLimit(.minutes(1))) func manyWildcardsDoNotTakeExponentialTime() {
    let rules = rules([String(repeating: "*a", count: 50) + "b", String(repeating: "**/a/", count: 50) + "b"])
    let path = String(repeating: "a/", count: 100) + String(repeating: "a", count: 255)
    #expect(rules.verdict(for: Array(path.utf8), isFolder: false) == nil)
  }

  @Test(.timeLimit(.minutes(1))) func plainPatternsAreLookedUpAndKeepTheirOrder() {
    let rules = rules((0..<10_000).flatMap { ["*.x\($0)", "!/d/kept.x\($0)", "name\($0)"] } + ["k*.x7"])
    for number in 0..<10_000 {
      #expect(rules.verdict(for: Array("d/name\(number)".utf8), isFolder: false) == true)
      #expect(rules.verdict(for: Array("d/kept.x\(number)".utf8), isFolder: false) == (number == 7))
    }
  }

  @Test(.enabled(if: FileManager.default.isExecutableFile(atPath: git), "needs git"))
  func agreesWithGit() throws {
    let lists = Self.chosenLists + Self.generatedLists(count: 150)
    let entries = Self.folders + Self.names + Self.folders.flatMap { f in Self.names.map { "\(f)/\($0)" } }
    let ignored = try askGit(lists: lists, entries: entries)
    for (index, list) in lists.enumerated() {
      let rules = rules(list)
      let ours = entries.filter { isExcluded($0, by: rules) }
      #expect(ours == entries.filter { ignored.contains("\(index)/\($0)") }, "\(list)")
    }
  }

  private static let chosenLists: [[String]] =
    [["*", "!*/", "!*.o"], ["a/", "!a/c"], ["a/*", "!a/c"], ["/*", "!/a", "/a/*", "!/a/b"]]
    + [
      "*.o", "/c", "b/", "a/b", "**/c", "a/**", "a/**/", "a/**/c", "**", "/**", "*/c", "a//c", "\\#c", "#c",
      "\\!c", "c\\ ", "c  ", "\\*", "\\\\", "c\\", "??", "[a-c]", "[!a-c]", "[^a]", "[]]", "[a-]", "[c-a]",
      "[[:upper:]][[:digit:]]", "[[:punct:]]", "[[:nope:]c]", "[[:c]", "[c", "a[/]c", "a\\/c", "***/c",
      "[\\]]",
    ].map { [$0] }

  private static func generatedLists(count: Int) -> [[String]] {
    let pieces = ["a", "b", "c", "*", "**", "?", "??", "a*", "*a", "*.o", "[ab]", "[!a]*", "**a"]
    var state: UInt64 = 1
    func below(_ bound: Int) -> Int {
      state = state &* 6_364_136_223_846_793_005 &+ 1_442_695_040_888_963_407
      return Int(state >> 33) % bound
    }
    func line() -> String {
      let body = (0...below(3)).map { _ in pieces[below(pieces.count)] }.joined(separator: "/")
      return ["", "", "!", "/", "!/"][below(5)] + body + ["", "", "/"][below(3)]
    }
    return (0..<count).map { _ in (0...below(4)).map { _ in line() } }
  }

  private func isExcluded(_ entry: String, by rules: ExclusionRules) -> Bool {
    let names = entry.split(separator: "/")
    return (1...names.count).contains { depth in
      let path = names.prefix(depth).joined(separator: "/")
      return rules.verdict(for: Array(path.utf8), isFolder: Self.folders.contains(path)) == true
    }
  }

  /// Gives each list a folder of its own in one repository, and returns the paths that git ignores.
  private func askGit(lists: [[String]], entries: [String]) throws -> Set<String> {
    let root = FileManager.default.temporaryDirectory.appending(path: UUID().uuidString)
    defer { try? FileManager.default.removeItem(at: root) }
    for (index, list) in lists.enumerated() {
      for folder in Self.folders {
        let url = root.appending(path: "\(index)/\(folder)")
        try FileManager.default.createDirectory(at: url, withIntermediateDirectories: true)
      }
      try Data(list.joined(separator: "\n").utf8).write(to: root.appending(path: "\(index)/.gitignore"))
    }
    let questions = lists.indices.flatMap { index in entries.map { "\(index)/\($0)\0" } }
    try Data(questions.joined().utf8).write(to: root.appending(path: "questions"))

    let shell = Process()
    shell.executableURL = URL(filePath: "/bin/sh")
    shell.arguments = [
      "-c", "\(Self.git) init -q && \(Self.git) check-ignore -z --stdin <questions >answers",
    ]
    shell.currentDirectoryURL = root
    shell.environment = ["GIT_CONFIG_NOSYSTEM": "1"]
    try shell.run()
    shell.waitUntilExit()
    try #require(shell.terminationStatus == 0)
    let answers = try Data(contentsOf: root.appending(path: "answers"))
    return Set(answers.split(separator: 0).map { String(decoding: $0, as: UTF8.self) })
  }
}
