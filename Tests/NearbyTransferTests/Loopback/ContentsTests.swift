import Foundation
import Nearby
import NearbySystem
import NearbyTransfer
import Testing

@Suite(.timeLimit(.minutes(2))) struct ContentsTests {
  let disk = try! Scratch()

  @Test func aTreeArrivesAsItIs() async throws {
    try disk.write("from/d/a", "one")
    try disk.write("from/d/empty", "")
    try disk.write("from/d/sub/big", noise(700_000))
    try disk.folder("from/d/hollow/hollower")
    for (name, target) in [("folder", "sub"), ("nowhere", "/no/such"), ("self", ".")] {
      try disk.link("from/d/\(name)", to: target)
    }
    let run = try await disk.send("d")
    #expect(try run.results().count == 6)
    #expect(try disk.tree("to") == disk.tree("from"))
    let summary = try run.receiver.summary
    #expect((summary.fileCount, summary.byteCount, summary.isComplete) == (6, 700_003, true))
    #expect(summary.savedPaths.map(\.description) == ["d"])
  }

  @Test func modesAndTimesAreKeptLessTheUmaskAndSetID() async throws {
    try disk.write("from/d/locked/tool", "x")
    try disk.link("from/d/link", to: "x")
    chmod(disk["from/d/locked/tool"], 0o4757)
    chmod(disk["from/d/locked"], 0o555)
    let paths = ["d/locked/tool", "d/link", "d/locked", "d"]
    for (number, path) in paths.enumerated() {
      let time = Timestamp(seconds: Int64(number - 1) * 1_000_000, nanoseconds: 123_456_789)
      try Folder.current.setModified(of: BytePath(disk["from/\(path)"]), to: time)
    }
    try await disk.send("d")
    for path in paths {
      #expect(try disk.status("to/\(path)")?.modified == disk.status("from/\(path)")?.modified)
    }
    var facts = stat()
    stat(disk["to/d/locked/tool"], &facts)
    #expect(UInt16(facts.st_mode & 0o7777) == 0o757 & ~currentUmask())
    #expect(try disk.status("to/d/locked")?.permissions == 0o555 & ~currentUmask())
  }

  @Test func namesAreBytes() async throws {
    let texts = ["😀", "\u{E9}", "e\u{301}", "a\nb", "\u{1B}[2J", "a\\b", "%41", "-rf", "end ", "..."]
    let names =
      texts.map { BytePath($0) } + [BytePath([0x63, 0xE9]), BytePath(String(repeating: "n", count: 255))]
    try disk.folder("from/d")
    let folder = try Folder.current.openFolder(BytePath(disk["from/d"]))
    for name in names { try folder.createFile(name, permissions: 0o644).descriptor.write(name.bytes) }
    #expect(try await disk.send("d").results().count == names.count)
    #expect(try disk.tree("to") == disk.tree("from"))
  }

  @Test(arguments: [0, 1, 262_123, 262_124, 262_125, 262_143, 262_144, 262_145, 524_288])
  func sizesAroundABlock(size: Int) async throws {
    try disk.write("from/f", noise(size))
    let run = try await disk.send("f")
    #expect(try run.results() == ["f: saved"])
    #expect(try run.sender.summary.byteCount == size)
    #expect(try disk.read("to/f") == noise(size))
  }

  @Test func anEmptyFolderArrivesAlone() async throws {
    try disk.folder("from/d")
    #expect(try await disk.send("d").results() == [])
    #expect(try disk.tree("to") == ["d": "/"])
  }

  @Test func aPipeGetsANotice() async throws {
    try disk.write("from/d/f", "x")
    mkfifo(disk["from/d/pipe"], 0o600)
    let source = try await disk.source("d")
    #expect(source.notices == ["'d/pipe' is left out: it is a pipe"])
    #expect(try await transfer(source, into: disk.inbox()).run.sender.summary.isComplete)
    #expect(try disk.tree("to") == ["d": "/", "d/f": "x"])
  }

  @Test(arguments: [false, true])
  func holesAreNeitherSentNorFilled(overOlderCopy: Bool) async throws {
    let size: UInt64 = (4 << 30) + 1
    try disk.write("from/f", "start")
    try disk.patch("from/f", at: 1 << 32 - 5000, Array("far".utf8))
    try Folder.current.openFileForUpdate(BytePath(disk["from/f"])).resize(to: size)
    if overOlderCopy { try disk.write("to/f", noise(300_000)) }
    let run = try await disk.send("f", policy: .overwrite)
    #expect(try run.results() == ["f: saved"])
    #expect(try run.sender.summary.byteCount == size && run.sender.summary.wireByteCount < 100_000)
    let copy = try #require(try disk.status("to/f"))
    #expect(copy.size == size && copy.allocatedSize < 100_000)
    #expect(try await disk.send("f").results() == ["f: identical"])
  }

  @Test func zerosAndHolesAreTheSameContents() async throws {
    try disk.write("from/f", "start")
    try Folder.current.openFileForUpdate(BytePath(disk["from/f"])).resize(to: 200_000)
    try disk.write("to/f", try disk.read("from/f"))
    #expect(try await disk.send("f").results() == ["f: identical"])
    try disk.patch("to/f", at: 199_999, [1])
    #expect(try await disk.send("f").results() == ["f: saved as f (2)"])
    #expect(try disk.read("to/f (2)") == disk.read("from/f"))
  }

  @Test func moreNamesThanAnOfferSpellsOut() async throws {
    let items = try (0..<1100).map { Source.Item.bytes(Array("\($0)".utf8), named: try FileName("f\($0)")) }
    let source = try await Source(items)
    let (run, outgoing) = try await transfer(source, into: disk.inbox())
    #expect((outgoing.offer.names.count, outgoing.offer.otherNameCount) == (1000, 100))
    #expect(try run.receiver.summary.count(of: .saved) == 1100)
    #expect(try await transfer(source, into: disk.inbox()).run.sender.summary.count(of: .identical) == 1100)
  }

  @Test(arguments: [Compression.zstd, .deflate])
  func compressedBlocksCarrySmallAndLargeFiles(compression: Compression) async throws {
    for number in 0..<50 { try disk.write("from/d/\(number)", noise(2000)) }
    try disk.write("from/d/text", String(repeating: "to be or not to be\n", count: 100_000))
    var options = OutgoingTransfer.Options()
    options.compression = compression
    let run = try await transfer(disk.source("d"), into: disk.inbox(), options: options).run
    #expect(try run.sender.summary.wireByteCount < 30_000)
    #expect(try disk.tree("to") == disk.tree("from"))
  }

  @Test(arguments: ["truncated", "extended", "rewritten", "removed"])
  func aFileThatChangesIsTriedAgainAndOneThatIsGoneFailsAlone(change: String) async throws {
    try disk.write("from/d/a", noise(600_000))
    try disk.write("from/d/b", "stays")
    let modified = Timestamp(seconds: 1000)
    try Folder.current.setModified(of: BytePath(disk["from/d/a"]), to: modified)
    let source = try await disk.source("d")
    let listed = try disk.status("from/d/a")?.changed
    switch change {
    case "truncated": truncate(disk["from/d/a"], 1000)
    case "extended": try disk.patch("from/d/a", at: 600_000, [1])
    case "removed": unlink(disk["from/d/a"])
    default:
      try disk.patch("from/d/a", at: 5, [1, 2, 3])
      // With the old time put back, only the change time tells; it moves with the kernel's tick.
      repeat {
        try Folder.current.setModified(of: BytePath(disk["from/d/a"]), to: modified)
      } while try disk.status("from/d/a")?.changed == listed
    }
    let run = try await transfer(source, into: disk.inbox()).run
    #expect(try run.results() == [change == "removed" ? "d/a: failed" : "d/a: saved", "d/b: saved"])
    #expect(try run.sender.summary.isComplete == (change != "removed"))
    #expect((run.receiver.files[0].reason?.contains("No such file") == true) == (change == "removed"))
    #expect(try disk.tree("to") == disk.tree("from"))
  }

  @Test func aStreamOfUnknownLengthArrivesAndIsNotStoredTwice() async throws {
    for expected in ["s: saved", "s: identical"] {
      let left = Locked(noise(300_000)[...])
      let stream = Source.Item.stream(named: try FileName("s")) { buffer in
        left.withLock { left in
          let piece = left.prefix(min(buffer.count, 70_001))
          piece.withUnsafeBytes { buffer.copyMemory(from: $0) }
          left = left.dropFirst(piece.count)
          return piece.count
        }
      }
      let run = try await transfer(Source([stream]), into: disk.inbox()).run
      #expect(try run.results() == [expected])
      #expect(try run.sender.summary.byteCount == 300_000)
    }
    #expect(try disk.read("to/s") == noise(300_000))
  }

  @Test func anEndlessStreamIsStoppedAtTheSizeLimit() async throws {
    let endless = Source.Item.stream(named: try FileName("s")) { buffer in
      buffer.initializeMemory(as: UInt8.self, repeating: 7).count
    }
    var limited = IncomingTransfer.Options()
    limited.sizeLimit = 1_000_000
    let run = try await transfer(Source([endless]), into: disk.inbox(), receiving: limited).run
    #expect([run.sender.error?.code, run.receiver.error?.code] == [.tooLarge, .tooLarge])
    #expect(try disk.tree("to") == [:])
  }

  @Test func bytesTravelFromMemoryToMemoryBesideAText() async throws {
    let source = try await Source([.bytes(noise(400_000), named: FileName("b")), .text("hello")])
    try await Pair.with { pair in
      async let summary = pair.sending.send(source, to: pair.receiver)
      let request = try await pair.nextRequest()
      #expect(request.offer.text == "hello" && request.peer == pair.sender)
      #expect(try await request.acceptBytes(limit: 400_000) == noise(400_000))
      #expect(try await summary.fileCount == 1)
    }
  }

  @Test func aDeclinedOfferSaysWhyAndWritesNothing() async throws {
    let source = try await Source([.text("hello")])
    try await Pair.with { pair in
      let side = Side()
      async let sent: Void = side.run { try await pair.sending.send(source, to: pair.receiver) }
      try await pair.nextRequest().decline(reason: "not now")
      await sent
      #expect(side.error?.code == .declined && side.error?.message == "bob declined: not now")
    }
  }

  @Test func comparingSmallExtentsReadsNoMoreThanThem() throws {
    let (extents, step) = (100, 1 << 17)
    let files = try ["a", "b"].map { name in
      try disk.write(name, "")
      for extent in 0..<extents { try disk.patch(name, at: UInt64(extent * step), [1]) }
      return try Folder.current.openFile(BytePath(disk[name]))
    }
    func bytesRead() throws -> Int {
      try #require(
        Int(
          String(contentsOfFile: "/proc/thread-self/io", encoding: .utf8).split(
            whereSeparator: \.isWhitespace)[1]))
    }
    let before = try bytesRead()
    #expect(try files[0].hasSameContents(as: files[1], size: files[0].status().size))
    #expect(try bytesRead() - before < 3 * extents * 4096)
  }

  @Test func comparingSparseFilesSkipsTheirCommonHoles() throws {
    let files = try ["a", "b"].map { name in
      try disk.write(name, "start")
      try disk.patch(name, at: 1 << 40, [1])
      return try Folder.current.openFile(BytePath(disk[name]))
    }
    #expect(try files[0].hasSameContents(as: files[1], size: 1 << 40 + 1))
    try disk.patch("b", at: 1 << 30, [1])
    #expect(try !files[0].hasSameContents(as: files[1], size: 1 << 40 + 1))
  }
}
