import Nearby
import NearbySystem
import Testing

@testable import NearbyFiles
@testable import NearbyInbox
@testable import NearbySource
@testable import NearbyTransfer

@Suite(.timeLimit(.minutes(5))) struct StagedFolderTests {
  private let disk: Scratch
  private let name = try! FileName("sub")

  init() throws { disk = try Scratch() }

  private func folder(_ path: String) throws -> Folder { try Folder.current.openFolder(BytePath(disk[path])) }

  /// Tries to move a staged folder in `from` that holds the file `a`, and is thought to hold `count` whole files.
  private func move(holding count: Int) throws -> Bool {
    let staged = StagedFolder(number: 1, permissions: 0o755, batch: 0)
    try disk.write("from/\(staged.key)/a", "a")
    return try staged.move(holding: count, from: folder("from"), to: name, in: folder("to"))
  }

  @Test func wholeFilesGetTheirNamesAtOnce() throws {
    #expect(try move(holding: 1) && disk.tree("to") == ["sub": "/", "sub/a": "a"])
  }

  @Test(arguments: [0, 2]) func aFileThatIsNotWholeOrHasGoneKeepsItInPlace(count: Int) throws {
    #expect(try !move(holding: count) && disk.tree("to").isEmpty)
  }

  @Test func itDoesNotReplaceEvenAnEmptyFolder() throws {
    try disk.folder("to/sub")
    #expect(try !move(holding: 1) && disk.tree("to") == ["sub": "/"])
  }

  @Test func aNewTreeTakesFarFewerRenamesThanItHasFiles() async throws {
    for number in 0..<120 { try disk.write("from/d/\(number % 3)/\(number % 2)/\(number)", "\(number)") }
    try disk.write("from/d/0/large", noise(Int(InboxLimits.stagedFolderFileBytes) + 1))
    try disk.link("from/d/1/link", to: "0")
    let log = CallLog(of: ["renameat2"])
    let run = try await FileFaults.$wholeFlush.withValue(.reliable) {
      try await disk.send("d", faults: log.note)
    }
    #expect(try run.results().count == 122)
    #expect(try disk.tree("to") == disk.tree("from"))
    #expect(log.calls.count < 60)
  }

  @Test func aFileThatTookItsNameMeanwhileIsKept() async throws {
    try disk.write("from/d/sub/a", "theirs")
    let run = try await disk.send("d") { [disk] call in
      if call == "pwrite" { try? disk.write("to/d/sub/a", "mine") }
      return nil
    }
    #expect(try run.results() == ["d/sub/a: saved as d/sub/a (2)"])
    #expect(try disk.tree("to") == ["d": "/", "d/sub": "/", "d/sub/a": "mine", "d/sub/a (2)": "theirs"])
  }

  @Test func whatACrashLeftIsRemoved() throws {
    try disk.write("to/.nearby-partial/v1-owner-1/crate-7/a", "half")
    #expect(Leftovers.sweep(try folder("to"), now: .now).leftovers.fileCount == 0)
    #expect(try disk.tree("to") == [:])
  }

  @Test func newFoldersAreFinishedAfterAllThatIsInThem() throws {
    var folders = FolderAttributes()
    for (index, path) in ["a", "a/b", "a/b/c", "a/old/d", "a/e", "f/g"].enumerated() {
      folders.append(try RelativePath(path), AttributeChanges(permissions: UInt16(index), modified: nil))
    }
    var visits: [String] = []
    folders.forEachInnermostFirst { visits.append("\($0) \($1.permissions!)") }
    #expect(visits == ["a/b/c 2", "a/b 1", "a/old/d 3", "a/e 4", "a 0", "f/g 5"])
  }
}
