import Foundation
import Nearby
import NearbySystem
import NearbyTransfer
import Testing

@Suite(.timeLimit(.minutes(2))) struct UpdateTests {
  let disk = try! Scratch()

  private func setTime(_ path: String, _ seconds: Int64) throws {
    try Folder.current.setModified(of: BytePath(disk[path]), to: Timestamp(seconds: seconds))
  }

  @Test func anInboxThatSkipsKeepsItsFiles() async throws {
    for (path, text) in ["to/d/f": "old", "from/d/f": "new", "to/d/same": "s", "from/d/same": "s"] {
      try disk.write(path, text)
    }
    chmod(disk["from/d/same"], 0o600)
    let run = try await disk.send("d", policy: .skip, intent: .update)
    #expect(try run.results() == ["d/f: skipped", "d/same: identical"])
    #expect(try disk.tree("to/d") == ["f": "old", "same": "s"])
    #expect(try disk.status("to/d/same")?.permissions == 0o644)
  }

  @Test func modesAndTimesFollow() async throws {
    for path in ["run", "key", "sub/f"] { try disk.write("from/d/\(path)", "x") }
    try disk.link("from/d/link", to: "run")
    try await disk.send("d")
    for (path, mode) in ["run": 0o700, "key": 0o600, "sub": 0o500] {
      chmod(disk["from/d/\(path)"], mode_t(mode))
    }
    let paths = ["d/run", "d/link", "d/key", "d/sub", "d"]
    for path in paths { try setTime("from/\(path)", 1000) }
    try await disk.send("d")
    #expect(try disk.status("to/d/key")?.permissions == 0o644)
    #expect(try await disk.send("d", intent: .update).sender.summary.count(of: .identical) == 4)
    for path in paths {
      let (source, copy) = (try disk.status("from/\(path)"), try disk.status("to/\(path)"))
      #expect(source?.permissions == copy?.permissions && source?.modified == copy?.modified, "\(path)")
    }
  }

  @Test func aCopyWithAnotherNameIsNotChangedInPlace() async throws {
    for path in ["to/f", "from/f"] { try disk.write(path, "x") }
    link(disk["to/f"], disk["snapshot"])
    chmod(disk["from/f"], 0o600)
    try await disk.send("f", intent: .update)
    #expect(try [disk.status("to/f")?.permissions, disk.status("snapshot")?.permissions] == [0o600, 0o644])
  }

  @Test func aChangeOfKindLeavesOneNumberedCopy() async throws {
    try disk.write("to/d/conf/old", "old")
    try disk.write("to/d/lib", "old")
    for text in ["1", "2", "3", "4"] {
      for path in ["conf", "lib/f"] { try disk.write("from/d/\(path)", text) }
      try await disk.send("d", intent: .update)
    }
    #expect(
      try disk.tree("to/d") == [
        "conf": "/", "conf/old": "old", "conf (2)": "4", "lib": "old", "lib (2)": "/", "lib (2)/f": "4",
      ])
  }

  /// `.config` is a link to `dots`, where `app/config` is a link in turn, `app/key` has a second name, and
  /// `state/app` does not exist.
  @Test func protectedPathsHoldByEveryWay() async throws {
    try disk.write("to/dots/app/key", "secret")
    try disk.write("to/real-config", "mine")
    try disk.link("to/dots/app/config", to: "../../real-config")
    try disk.link("to/.config", to: "dots")
    link(disk["to/dots/app/key"], disk["to/second"])
    let before = try disk.tree("to")
    for path in ["dots/app/new", "real-config", "state/app/x", "state/fine", "dots/fine"] {
      try disk.write("from/\(path)", "theirs")
    }
    try disk.write("from/second", "secret")
    try disk.link("from/.config", to: "elsewhere")
    var (options, sending) = (Inbox.Options(), OutgoingTransfer.Options())
    options.protectedPaths = [disk.path("to/.config/app"), disk.path("to/state/app")]
    sending.intent = .update
    // A top-level link would be followed, so the whole of `from` is sent, onto an inbox of that name.
    try disk.folder("home")
    rename(disk["to"], disk["home/from"])
    try disk.link("to", to: "home/from")
    let run = try await transfer(
      Source(paths: [disk.path("from")]), into: Inbox(disk.path("home"), options: options), options: sending
    ).run
    #expect(
      try run.results().filter { !$0.hasSuffix("failed") } == [
        "from/dots/fine: saved", "from/state/fine: saved",
      ])
    let added: [BytePath: String] = ["dots/fine": "theirs", "state": "/", "state/fine": "theirs"]
    #expect(try disk.tree("home/from") == before.merging(added) { old, _ in old })
  }

  @Test func whatNoRenameReachesIsCopied() async throws {
    try disk.write("from/f", noise(600_000))
    let isFirst = Locked(true)
    let run = try await disk.send("f") { call in
      call == "renameat2" && isFirst.withLock { exchange(&$0, with: false) } ? .otherDevice : nil
    }
    #expect(try run.results() == ["f: saved"] && disk.tree("to") == disk.tree("from"))
    #expect(try disk.status("to/f")?.modified == disk.status("from/f")?.modified)
  }

  @Test func namesThatAreCutToOneSeriesCostOneTryEach() async throws {
    for number in 100..<200 {
      let name = String(repeating: "x", count: 252) + "\(number)"
      for (side, text) in ["to": "old", "from": "new \(number)"] { try disk.write("\(side)/d/\(name)", text) }
    }
    let log = CallLog(of: ["renameat2"])
    #expect(try await disk.send("d", faults: log.note).sender.summary.count(of: .saved) == 100)
    #expect(log.calls.count <= 200)
  }

  @Test func twinsHaveASeriesEachWhereNamesAreKeptApart() async throws {
    for (path, text) in ["to/d/A": "old", "to/d/a": "old", "from/d/A": "1", "from/d/a": "2"] {
      try disk.write(path, text)
    }
    #expect(try await disk.send("d").results() == ["d/A: saved as d/A (2)", "d/a: saved as d/a (2)"])
  }

  @Test func aFullDiskPromisesAResumeOnlyWhereThereIsOne() async throws {
    try disk.write("from/f", "x")
    let full = failing("pwrite", with: .noSpace)
    #expect(try await disk.send("f", faults: full).sender.error?.message.contains("resumes") == true)
    let stream = try await Source([.stream(named: FileName("s")) { _ in 1 }])
    let error = try await transfer(stream, into: disk.inbox(), faults: full).run.sender.error
    #expect(error?.code == .noSpace && error?.message.contains("resumes") == false)
  }
}
