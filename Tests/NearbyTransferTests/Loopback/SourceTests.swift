import Foundation
import Nearby
import NearbySystem
import NearbyTransfer
import Testing

@Suite(.timeLimit(.minutes(2))) struct SourceTests {
  let disk = try! Scratch()

  func paths(_ source: Source) -> [String] {
    source.manifest.indices.map { source.manifest.path(at: $0).description }
  }

  @Test func aMissingPathIsNamed() async throws {
    let error = await #expect(throws: NearbyError.self) { try await disk.source("nope") }
    #expect(error?.code == .unreadableSource && error?.message.contains("from/nope") == true)
  }

  @Test(arguments: ["d/", "d/.", "d/sub/..", "d//"])
  func aFolderKeepsItsNameHoweverItIsSpelt(path: String) async throws {
    try disk.folder("from/d/sub")
    #expect(paths(try await disk.source(path)) == ["d", "d/sub"])
  }

  @Test func theUsersRulesWinOverGitignoreAndDeeperFilesOverOuter() async throws {
    for path in ["a.o", "keep.o", "build/x", "sub/b.o", "sub/build/y", "sub/c.tmp"] {
      try disk.write("from/d/\(path)", "")
    }
    try disk.write("from/d/.gitignore", "*.o\r\n/build/\r\n")
    try disk.write("from/d/sub/.gitignore", "!b.o\n")
    try disk.write("from/top.tmp", "")
    var options = Source.Options()
    (options.obeysGitignore, options.exclusions) = (true, ["!keep.o", "*.tmp", ".gitignore"])
    #expect(
      paths(try await disk.source("d", "top.tmp", options: options))
        == ["d", "d/keep.o", "d/sub", "d/sub/b.o", "d/sub/build", "d/sub/build/y"])
  }

  @Test func followedLinksBringTheirTargetsAndLoopsAreCaught() async throws {
    try disk.write("elsewhere/f", "x")
    for (name, target) in ["folder": "../../elsewhere", "file": "folder/f", "loop": ".", "broken": "no"] {
      try disk.link("from/d/\(name)", to: target)
    }
    var options = Source.Options()
    options.followsLinks = true
    let source = try await disk.source("d", options: options)
    let outgoing = try await transfer(source, into: disk.inbox()).outgoing
    #expect(source.notices.count == 2)
    #expect(
      try disk.tree("to/d") == [
        "folder": "/", "folder/f": "x", "file": "x", "loop": "-> .", "broken": "-> no",
      ])
    #expect(try await source.removeFiles(confirmedBy: [outgoing]).kept.count == 2)
    #expect(try disk.tree("elsewhere") == ["f": "x"])
  }

  @Test func aTreePastTheDepthLimitFailsThereAlone() async throws {
    try disk.write("from/" + String(repeating: "d/", count: 255) + "deep", "x")
    try disk.write("from/d/f", "x")
    let run = try await disk.send("d")
    #expect(try run.sender.summary.count(of: .saved) == 1)
    #expect(run.sender.files.first { $0.status == .failed }?.reason == "it is more than 254 folders deep")
  }

  @Test func removalTakesOnlyWhatEveryReceiverHoldsUnchanged() async throws {
    for name in ["moved", "sub/moved", "skipped", "changed", "excluded"] {
      try disk.write("from/d/\(name)", "new")
    }
    link(disk["from/d/moved"], disk["from/d/twin"])
    try disk.write("other/d/skipped", "old")
    var options = Source.Options()
    options.exclusions = ["excluded"]
    var skipping = Inbox.Options()
    skipping.conflictPolicy = .skip
    let source = try await disk.source("d", options: options)
    let first = try await transfer(source, into: disk.inbox()).outgoing
    let second = try await transfer(source, into: Inbox(disk.path("other"), options: skipping)).outgoing
    try disk.patch("from/d/changed", at: 3, [33])
    #expect(try await source.removeFiles(confirmedBy: []).removedCount == 0)
    #expect(try await source.removeFiles(confirmedBy: [first, OutgoingTransfer(source)]).removedCount == 0)
    let removal = try await source.removeFiles(confirmedBy: [first, second])
    #expect(removal.removedCount == 3 && removal.kept.map(\.path.description) == ["d/changed"])
    #expect(try disk.tree("from/d") == ["skipped": "new", "changed": "new!", "excluded": "new"])
  }

  @Test(arguments: ["not flushed", "own copy", "check"])
  func removalKeepsWhatIsNotSafeElsewhere(reason: String) async throws {
    try disk.write("from/d/f", "x")
    try disk.link("from/d/l", to: "f")
    try disk.folder("from/d/empty")
    var options = OutgoingTransfer.Options()
    if reason == "check" {
      try await disk.send("d")
      options.intent = .check
    }
    let inbox =
      try await reason == "own copy" ? Inbox(disk.path("from")) : disk.inbox(flushes: reason != "not flushed")
    let (before, source) = (try disk.tree("from"), try await disk.source("d"))
    let (run, outgoing) = try await transfer(source, into: inbox, options: options)
    #expect(try run.sender.summary.isComplete)
    #expect(try await source.removeFiles(confirmedBy: [outgoing]).removedCount == 0)
    #expect(try disk.tree("from") == before)
  }

  @Test func removalKeepsTheCopyThatStandsForAnotherFile() async throws {
    try disk.write("from/d/f", "x")
    try disk.write("from/d/in/d/f", "x")
    let source = try await disk.source("d")
    let outgoing = try await transfer(source, into: Inbox(disk.path("from/d/in"))).outgoing
    #expect(
      try await source.removeFiles(confirmedBy: [outgoing]).kept.map(\.path.description) == ["d/in/d/f"])
    #expect(try disk.tree("from")["d/in/d/f"] == "x")
  }

  @Test(arguments: [("link", 0), ("link/", 1)])
  func removalGoesThroughAGivenLinkOnlyWithASlash(path: String, removed: Int) async throws {
    try disk.write("from/d/f", "x")
    try disk.link("from/link", to: "d")
    let source = try await disk.source(path)
    let outgoing = try await transfer(source, into: disk.inbox()).outgoing
    #expect(try disk.tree("to") == ["link": "/", "link/f": "x"])
    #expect(try await source.removeFiles(confirmedBy: [outgoing]).removedCount == removed)
  }

  @Test func aFileThatHidesItsSizeFailsRatherThanArriveEmpty() async throws {
    let run = try await transfer(Source(paths: ["/proc/version"]), into: disk.inbox()).run
    #expect(try run.results() == ["version: failed"])
  }
}
