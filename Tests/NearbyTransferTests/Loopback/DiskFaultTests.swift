import Foundation
import Nearby
import NearbySystem
import Testing

@testable import NearbyFiles
@testable import NearbyInbox
@testable import NearbySource
@testable import NearbyTransfer

@Suite(.timeLimit(.minutes(5))) struct DiskFaultTests {
  /// A job that takes every way through the inbox: new, replaced, identical, linked and nested.
  static func prepare(_ disk: Scratch) throws {
    for (path, text) in [
      "from/d/sub/new": "n", "from/d/sub/deep/new": "d", "from/d/same": "s", "from/d/changed": "2",
      "to/d/same": "s", "to/d/changed": "1",
      "to/d/kept": "k",
    ] { try disk.write(path, text) }
    try disk.link("from/d/link", to: "same")
  }

  @Test(arguments: [SystemError.Code.noSpace, .inputOutput, .accessDenied])
  func eachCallFailsInTurn(code: SystemError.Code) async throws {
    let whole: [BytePath: String] = [
      "sub": "/", "sub/new": "n", "sub/deep": "/", "sub/deep/new": "d", "same": "s", "changed": "2",
      "link": "-> same", "kept": "k",
    ]
    var reported: Set<String> = []
    for nth in 1... {
      let disk = try Scratch()
      try Self.prepare(disk)
      let calls = Locked<[String]>([])
      let run = try await disk.send("d", policy: .overwrite) { call in
        calls.withLock {
          $0.append(call)
          return $0.count == nth ? code : nil
        }
      }
      guard let call = calls.withLock({ $0.dropFirst(nth - 1).first }) else { break }
      let isSuccess = [run.sender, run.receiver].map { (try? $0.summary.isComplete) == true }
      let tree = try disk.tree("to/d")
      #expect(
        isSuccess[0] == isSuccess[1] && run.sender.error?.code == run.receiver.error?.code, "\(call) #\(nth)")
      if isSuccess[0] { #expect(tree == whole, "\(call) #\(nth)") } else { reported.insert(call) }
      #expect(tree.allSatisfy { whole[$0.key] == $0.value || $0 == ("changed", "1") }, "\(call) #\(nth)")
      #expect(["same", "changed", "kept"].allSatisfy { tree[$0] != nil }, "\(call) #\(nth)")

      #expect(try await disk.send("d", policy: .overwrite).sender.summary.isComplete, "\(call) #\(nth)")
      #expect(try disk.tree("to/d") == whole, "\(call) #\(nth)")
      #expect(try disk.status("to/.nearby-partial") == nil, "\(call) #\(nth)")
    }
    #expect(
      reported.isSuperset(of: [
        "openat", "mkdirat", "pwrite", "close", "symlinkat", "fsync", "renameat", "renameat2",
      ]))
  }

  @Test(arguments: [false, true])
  func aFileSystemWithFewFeatures(hasHardLinks: Bool) async throws {
    let disk = try Scratch()
    try Self.prepare(disk)
    let lacking: [String: SystemError.Code] = [
      "renameat2": .invalidArgument, "symlinkat": .notPermitted, "fchmod": .notPermitted,
      "futimens": .notPermitted,
      "flock": .unsupported, "lseek": .invalidArgument,
    ]
    let run = try await disk.send("d") { $0 == "linkat" && !hasHardLinks ? .notPermitted : lacking[$0] }
    #expect(
      try run.results() == [
        "d/changed: saved as d/changed (2)", "d/link: failed", "d/same: identical", "d/sub/deep/new: saved",
        "d/sub/new: saved",
      ])
    #expect(run.receiver.notices.count == 1)
    #expect(try disk.tree("to")["d/changed"] == "1" && disk.status("to/.nearby-partial") == nil)
  }

  @Test func aForbiddenNameIsReported() async throws {
    let disk = try Scratch()
    try disk.write("from/a:b", "x")
    let run = try await disk.send("a:b") {
      ["renameat2", "linkat", "renameat"].contains($0) ? .invalidArgument : nil
    }
    #expect(try run.results() == ["a:b: failed"])
    #expect(run.sender.files[0].reason?.contains("may not allow that name") == true)
    #expect(try disk.tree("to") == [:])
  }

  @Test func aRemovedFolderIsNamedAtTheNextOffer() async throws {
    let disk = try Scratch()
    try disk.write("from/f", "x")
    let inbox = try await disk.inbox()
    rmdir(disk["to"])
    let run = try await transfer(disk.source("f"), into: inbox).run
    #expect(
      [run.sender.error?.code, run.receiver.error?.code] == [.unwritableDestination, .unwritableDestination])
    #expect(run.receiver.error?.message.contains(disk["to"]) == true)
  }

  @Test func anOfferThatCannotFitIsRefusedBeforeDataFlows() async throws {
    let disk = try Scratch()
    let huge = Source.Item.stream(named: try FileName("f"), size: 1 << 60) { _ in
      Issue.record("the stream was read")
      return 0
    }
    let run = try await transfer(Source([huge]), into: disk.inbox()).run
    #expect([run.sender.error?.code, run.receiver.error?.code] == [.noSpace, .noSpace])
    #expect(try disk.tree("to") == [:])
  }

  @Test func partialsExpireAfterFourteenDaysAndOtherFormatsStay() async throws {
    let disk = try Scratch()
    try disk.write("from/f", noise(600_000))
    try await disk.send("f", faults: failing("pwrite", from: 2, with: .noSpace))
    let root = try Folder.current.openFolder(BytePath(disk["to"]))
    let sweep = { (days: Int64) in
      Leftovers.sweep(root, now: Timestamp(seconds: Timestamp.now.seconds + days * 86_400))
    }
    try disk.write("to/.nearby-partial/v2-x/f", "later")
    #expect(sweep(13).leftovers.fileCount == 1)
    #expect(sweep(15).leftovers.expiredFileCount == 1)
    #expect(try disk.tree("to/.nearby-partial") == ["v2-x": "/", "v2-x/f": "later"])
  }
}
