import Foundation
import Nearby
import NearbySystem
import NearbyTransfer
import Testing

@Suite(.timeLimit(.minutes(2))) struct ConflictTests {
  static let policies: [Inbox.ConflictPolicy] = [.rename, .overwrite, .skip]

  let disk = try! Scratch()

  @Test(arguments: [
    ("INV-606.pdf", "INV-606 (2).pdf"), ("a (1).txt", "a (1) (2).txt"), ("b.tar.gz", "b (2).tar.gz"),
    (".rc", ".rc (2)"),
  ])
  func newContentsGetACounterAndARerunKeepsIt(name: String, numbered: String) async throws {
    try disk.write("to/\(name)", "old")
    try disk.write("from/\(name)", "new")
    #expect(try await disk.send(name).results() == ["\(name): saved as \(numbered)"])
    #expect(try await disk.send(name).results() == ["\(name): identical as \(numbered)"])
    #expect(try disk.tree("to") == [BytePath(name): "old", BytePath(numbered): "new"])
  }

  @Test func aCounterAvoidsTheTransfersOwnNames() async throws {
    try disk.write("to/d/f", "old")
    try disk.write("from/d/f", "new")
    try disk.write("from/d/f (2)", "two")
    #expect(try await disk.send("d").results() == ["d/f (2): saved", "d/f: saved as d/f (3)"])
    #expect(try await disk.send("d").results() == ["d/f (2): identical", "d/f: identical as d/f (3)"])
  }

  @Test(arguments: policies)
  func twoPathsOfOneNameBothSurvive(policy: Inbox.ConflictPolicy) async throws {
    try disk.write("from/x/f", "x")
    try disk.write("from/y/f", "y")
    try await disk.send("x/f", "y/f", "x//f", policy: policy)
    #expect(try disk.tree("to") == ["f": "x", "f (2)": "y"])
  }

  @Test(arguments: [Inbox.ConflictPolicy.rename, .overwrite])
  func twoSendersOfOneNameAtOnceBothSurvive(policy: Inbox.ConflictPolicy) async throws {
    let inbox = try await disk.inbox(policy)
    // Neither stream ends before both have begun.
    let begun = Monitor(0)
    try await withThrowingTaskGroup(of: Void.self) { group in
      for letter in "xy".utf8 {
        let isFirst = Locked(true)
        let stream = Source.Item.stream(named: try FileName("f")) { buffer in
          guard isFirst.withLock({ exchange(&$0, with: false) }) else { return 0 }
          begun.update { $0 += 1 }
          try await begun.waitUntil { $0 == 2 }
          buffer[0] = letter
          return 1
        }
        group.addTask {
          _ = try await transfer(Source([stream]), into: inbox, from: Identity()).run.results()
        }
      }
      try await group.waitForAll()
    }
    #expect(try Set(disk.tree("to").values) == ["x", "y"])
  }

  @Test(arguments: zip(policies, ["saved as d/both (2)", "saved", "skipped"]))
  func foldersMerge(policy: Inbox.ConflictPolicy, result: String) async throws {
    for (path, text) in ["to/d/old": "o", "to/d/both": "1", "from/d/new": "n", "from/d/both": "2"] {
      try disk.write(path, text)
    }
    chmod(disk["to/d"], 0o710)
    let run = try await disk.send("d", policy: policy)
    #expect(try run.results() == ["d/both: \(result)", "d/new: saved"])
    #expect(try run.sender.summary.isComplete == (policy != .skip))
    let tree = try disk.tree("to/d")
    #expect([tree["old"], tree["new"], tree["both"]] == ["o", "n", policy == .overwrite ? "2" : "1"])
    #expect(try disk.status("to/d")?.permissions == 0o710)
  }

  @Test(arguments: policies)
  func aDifferentKindIsNeverRemovedOrWrittenThrough(policy: Inbox.ConflictPolicy) async throws {
    try disk.write("outside/kept", "kept")
    try disk.write("to/d/wasFolder/in", "in")
    try disk.write("to/d/wasFile", "file")
    try disk.write("to/d/wasFileToo", "file")
    try disk.link("to/d/wasLink", to: "../../outside/kept")
    try disk.link("to/d/wasFolderLink", to: "../../outside")
    try disk.write("from/d/wasFolder", "1")
    try disk.write("from/d/wasFile/in", "2")
    try disk.link("from/d/wasFileToo", to: "3")
    try disk.write("from/d/wasLink", "4")
    try disk.write("from/d/wasFolderLink/kept", "5")
    let before = try disk.tree("to/d")
    let added: [BytePath: String] = [
      "wasFolder (2)": "1", "wasFile (2)": "/", "wasFile (2)/in": "2", "wasFileToo (2)": "-> 3",
      "wasLink (2)": "4",
      "wasFolderLink (2)": "/", "wasFolderLink (2)/kept": "5",
    ]
    for _ in 1...2 {
      #expect(try await disk.send("d", policy: policy).results().count == 7)
      #expect(try disk.tree("to/d") == before.merging(added) { old, _ in old })
    }
    #expect(try disk.tree("outside") == ["kept": "kept"])
  }

  @Test func anUpdateReplacesAndDeletesNothing() async throws {
    for (path, text) in ["to/d/f": "1", "to/d/f (2)": "2", "to/d/gone": "g", "from/d/f": "2"] {
      try disk.write(path, text)
    }
    try disk.link("to/d/l", to: "old")
    try disk.link("from/d/l", to: "new")
    try disk.age("to/d/f")
    #expect(try await disk.send("d", intent: .update).results() == ["d/f: saved", "d/l: saved"])
    #expect(try disk.tree("to/d") == ["f": "2", "f (2)": "2", "gone": "g", "l": "-> new"])
  }

  @Test func aCheckWritesNothing() async throws {
    for name in ["same", "other", "longer", "lacking", "sub/f"] { try disk.write("from/d/\(name)", "1") }
    for (name, text) in ["same": "1", "other": "2", "longer": "11"] { try disk.write("to/d/\(name)", text) }
    let before = try disk.tree("to")
    let changing: Set = ["mkdirat", "pwrite", "renameat", "renameat2", "unlinkat", "futimens", "fchmod"]
    let run = try await disk.send("d", intent: .check) { call in
      #expect(!changing.contains(call))
      return nil
    }
    #expect(
      try run.results() == [
        "d/lacking: missing", "d/longer: different", "d/other: different", "d/same: identical",
        "d/sub/f: missing",
        "d/sub: missing",
      ])
    #expect(try disk.tree("to") == before)
  }

  @Test func bothEndsFoldersAreMadeAndNoLinkStandsInForOne() async throws {
    try disk.write("from/f", "x")
    try disk.link("to/alice", to: "../from")
    var (sending, receiving) = (OutgoingTransfer.Options(), IncomingTransfer.Options())
    (sending.folder, receiving.folder) = (try RelativePath("a/b"), try RelativePath("alice"))
    let run = try await transfer(disk.source("f"), into: disk.inbox(), options: sending, receiving: receiving)
      .run
    #expect(
      run.sender.error?.code == .unwritableDestination
        && run.sender.error?.message.contains("is a link") == true)
    #expect(try disk.tree("from") == ["f": "x"] && disk.tree("to") == ["alice": "-> ../from"])
    receiving.folder = try RelativePath("anna")
    let made = try await transfer(
      disk.source("f"), into: disk.inbox(), options: sending, receiving: receiving
    ).run
    #expect(try made.results() == ["f: saved as anna/a/b/f"])
  }

  @Test func aFileFoundIdenticalOutlastsTheReplacementOfItsHardLink() async throws {
    for (path, text) in ["to/d/A": "1", "from/d/A": "1", "from/d/a": "2"] { try disk.write(path, text) }
    link(disk["to/d/A"], disk["to/d/a"])
    #expect(try await disk.send("d", policy: .overwrite).results() == ["d/A: identical", "d/a: saved"])
    #expect(try disk.tree("to/d") == ["A": "1", "a": "2"])
  }

  @Test func aFileThatIsRemovedAfterItWasOpenedForComparisonIsNotConfirmed() async throws {
    for path in ["to/f", "from/f"] { try disk.write(path, "1") }
    let held = disk["to/f"]
    let isSurveyed = Locked(false)
    let run = try await disk.send("f") { call in
      if call == "fstatat" { isSurveyed.withLock { $0 = true } }
      if call == "pread", isSurveyed.withLock({ $0 }) { unlink(held) }
      return nil
    }
    #expect(try run.results() == ["f: failed"])
  }

  @Test func aCopyThatCannotBeReadIsNotCalledDifferent() async throws {
    for path in ["to/f", "from/f"] { try disk.write(path, "1") }
    let isSurveyed = Locked(0)
    let run = try await disk.send("f", intent: .check) { call in
      isSurveyed.withLock { count in
        if call == "fstatat" { count += 1 }
        return call == "openat" && count > 0 ? .accessDenied : nil
      }
    }
    #expect(try run.results() == ["f: failed"])
  }

  @Test func aSharedFolderKeepsItsGroupRuleForStagedFiles() async throws {
    try disk.write("from/f", noise(600_000))
    chmod(disk["to"], 0o3777)
    try await disk.send("f", faults: failing("pwrite", from: 2, with: .noSpace))
    #expect(try disk.status("to/.nearby-partial")?.mode == 0o3777)
  }
}
