import Nearby
import NearbySystem
import Testing

@testable import NearbyFiles
@testable import NearbySource
@testable import NearbyTransfer

@Suite(.timeLimit(.minutes(5))) struct StagedFolderTests {
  private let disk: Scratch
  private let name = try! FileName("sub")

  init() throws { disk = try Scratch() }

  private func folder(_ path: String) throws -> Folder { try Folder.current.openFolder(BytePath(disk[path])) }

  /// A staged folder in `from` in which the file `a` has been begun.
  private func stagedFolder() throws -> StagedFolder {
    let stagedFolder = StagedFolder(number: 1, permissions: 0o755)
    try disk.write("from/\(try #require(stagedFolder.beginFile(FileName("a"))))", "a")
    return stagedFolder
  }

  private func move(_ stagedFolder: StagedFolder) throws -> Bool {
    try stagedFolder.move(from: folder("from"), to: name, in: folder("to"))
  }

  @Test func wholeFilesGetTheirNamesAtOnce() throws {
    let stagedFolder = try stagedFolder()
    stagedFolder.endFile()
    stagedFolder.seal()
    #expect(try stagedFolder.beginFile(FileName("late")) == nil)
    #expect(try move(stagedFolder) && stagedFolder.isMoved)
    #expect(try disk.tree("to") == ["sub": "/", "sub/a": "a"])
  }

  @Test func aFileThatEndsAfterTheSealingKeepsItInPlace() throws {
    let stagedFolder = try stagedFolder()
    stagedFolder.seal()
    stagedFolder.endFile()
    #expect(try !move(stagedFolder) && !stagedFolder.isMoved && disk.tree("to").isEmpty)
  }

  @Test func aFileThatHasGoneKeepsItInPlace() throws {
    let stagedFolder = try stagedFolder()
    stagedFolder.endFile()
    stagedFolder.seal()
    try folder("from").removeFile(stagedFolder.key.appending("a"))
    #expect(try !move(stagedFolder) && disk.tree("to").isEmpty)
  }

  @Test func itDoesNotReplaceEvenAnEmptyFolder() throws {
    let stagedFolder = try stagedFolder()
    stagedFolder.endFile()
    stagedFolder.seal()
    try disk.folder("to/sub")
    #expect(try !move(stagedFolder) && disk.tree("to") == ["sub": "/"])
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
