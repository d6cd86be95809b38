import Nearby
import NearbySystem
import Testing

@testable import NearbyFiles
@testable import NearbyInbox
@testable import NearbySource
@testable import NearbyTransfer

@Suite(.timeLimit(.minutes(5))) struct FlushTests {
  /// Sends `from/d` to a file system of the given kind, and returns the calls that bear on durability.
  private func calls(_ disk: Scratch, on kind: WholeFlush) async throws -> [String] {
    let log = CallLog(of: ["pwrite", "fsync", "syncfs", "renameat2"])
    let run = try await FileFaults.$wholeFlush.withValue(kind) { try await disk.send("d", faults: log.note) }
    #expect(try run.sender.summary.isComplete)
    return log.calls
  }

  private func disk(withFiles count: Int) throws -> Scratch {
    let disk = try Scratch()
    for number in 0..<count { try disk.write("from/d/\(number)", "x") }
    return disk
  }

  @Test(arguments: [1, 100], [WholeFlush.reliable, .silent, .unknown])
  func dataIsFlushedBeforeItsNameAndNamesBeforeTheEnd(count: Int, kind: WholeFlush) async throws {
    var (written, flushed, renamed, isNameUnflushed) = (0, 0, 0, false)
    for call in try await calls(disk(withFiles: count), on: kind) {
      switch call {
      case "pwrite": written += 1
      case "renameat2": (renamed, isNameUnflushed) = (renamed + 1, true)
      default: (flushed, isNameUnflushed) = (written, false)
      }
      #expect(renamed <= flushed)
    }
    #expect(renamed == count && !isNameUnflushed)
  }

  @Test func aReliableWholeFlushStandsForEachFilesOwn() async throws {
    let calls = try await calls(disk(withFiles: 100), on: .reliable)
    #expect(calls.contains("syncfs") && calls.count { $0 == "fsync" } < 50)
  }

  @Test func afterASilentWholeFlushEachFileIsAskedForItsErrors() async throws {
    let calls = try await calls(disk(withFiles: 100), on: .silent)
    #expect(calls.contains("syncfs") && calls.count { $0 == "fsync" } >= 100)
  }

  @Test func onAnUnknownFileSystemEachFileIsFlushedUnderBothItsNames() async throws {
    let calls = try await calls(disk(withFiles: 100), on: .unknown)
    #expect(!calls.contains("syncfs") && calls.count { $0 == "fsync" } >= 200)
  }

  @Test func anIdenticalFileIsNotConfirmedUnflushedNorLeftInTheCache() async throws {
    let disk = try Scratch()
    for path in ["from/f", "to/f"] { try disk.write(path, "x") }
    let (log, fault) = (CallLog(of: ["fadvise"]), failing("fsync", with: .inputOutput))
    let run = try await disk.send("f") { log.note($0) ?? fault($0) }
    #expect(run.sender.error?.code == .unwritableDestination && run.sender.files.isEmpty)
    #expect(log.calls == ["fadvise"])
  }

  @Test func aPartialIsNotTrustedAfterAFailedFlush() async throws {
    let disk = try Scratch()
    try disk.write("from/f", noise(100_000))
    try await disk.send("f", faults: failing("fsync", with: .inputOutput))
    #expect(try disk.tree("to") == [:])
  }

  @Test func aFileThatCannotBeOpenedForItsFlushIsNotConfirmed() async throws {
    let disk = try Scratch()
    try disk.write("from/f", "x")
    let log = CallLog(of: ["close"])
    let run = try await disk.send("f") {
      log.note($0) ?? ($0 == "openat" && !log.calls.isEmpty ? .inputOutput : nil)
    }
    #expect(run.sender.error?.code == .unwritableDestination)
    #expect(try disk.status("to/f") == nil)
  }
}
