import NearbySystem
import Testing

@testable import NearbyFiles
@testable import NearbyInbox
@testable import NearbySource
@testable import NearbyTransfer

/// What other threads do for a transfer: staging small files, compressing, and reading an older version.
@Suite(.timeLimit(.minutes(2))) struct WorkerTests {
  let disk = try! Scratch()

  private func writeSmallFiles() throws {
    for number in 0..<300 { try disk.write("from/d/\(number / 50)/\(number)", "file \(number)") }
  }

  @Test func aSmallFileThatCannotBeWrittenFailsAlone() async throws {
    try writeSmallFiles()
    let writes = Locked(0)
    let run = try await disk.send("d") { call in
      // It cannot be deleted either, so only its folder's count keeps it from getting a name.
      if call == "unlinkat" { return .accessDenied }
      guard call == "pwrite" else { return nil }
      return writes.withLock {
        $0 += 1
        return $0 == 120 ? .accessDenied : nil
      }
    }
    #expect(try run.results().count { $0.hasSuffix(": failed") } == 1)
    let (sent, held) = (try disk.tree("from/d"), try disk.tree("to/d"))
    #expect(held.count == sent.count - 1 && held.allSatisfy { sent[$0.key] == $0.value })
  }

  @Test func aFullDiskLeavesOnlyWholeSmallFiles() async throws {
    try writeSmallFiles()
    let run = try await disk.send("d", faults: failing("pwrite", from: 220, with: .noSpace))
    #expect([run.sender.error?.code, run.receiver.error?.code] == [.noSpace, .noSpace])
    let sent = try disk.tree("from/d")
    #expect(try disk.tree("to/d").allSatisfy { sent[$0.key] == $0.value })
    #expect(try await disk.send("d").sender.summary.isComplete)
    #expect(try disk.tree("to/d") == sent)
  }

  @Test func blocksThatStandAloneMixWithThoseThatContinueAFrame() async throws {
    let full = FileLimits.blockBytes
    let blocks = [full, full, 100, 100, full, full, full, 100, full].enumerated().map { number, size in
      Array("block \(number) ".utf8) + noise(size / 2) + [UInt8](repeating: 0, count: size / 2)
    }
    let inflated = try await withWorkerPool(named: "test", upTo: 4) { workers in
      let packer = BlockPacker(codec: .zstd, levels: Codec.zstd.levels, isAlwaysOn: true, workers: workers)
      let jobs = try blocks.map { bytes in
        let buffer = MessageBlock.makeBuffer()
        buffer.bytes.copyBytes(from: bytes)
        return try packer.pack(
          .init(buffer: buffer, count: bytes.count), afterWaiting: .zero, forReader: false)
      }
      var inflater = BlockInflater()
      return try jobs.map {
        Array(try inflater.inflate($0.value.bytes.part(from: MessageHeader.size), with: .zstd))
      }
    }
    #expect(inflated == blocks)
  }

  @Test(arguments: [nil, 0, 2_999_999]) func anOlderVersionIsCheckedAsItIsRead(changeAt: UInt64?) async throws
  {
    let (contents, digester) = (noise(3_000_000), Digester(secret: noise(Digester.secretBytes)))
    try disk.write("old", contents)
    let ranges = [1_500_000..<3_000_000, 0..<70_000, 70_000..<1_500_000]
    let copies = ranges.map { range in
      let chunk = Chunk(length: UInt64(range.count), digest: contents[range].withUnsafeBytes(digester.digest))
      return ReusePlan.Copy(chunk: chunk, offset: 0, source: UInt64(range.lowerBound))
    }
    if let changeAt { try disk.patch("old", at: changeAt, [~contents[Int(changeAt)]]) }
    let basis = try #require(try OpenCopy(FileName("old"), Folder.current.openFile(BytePath(disk["old"]))))
    var read: [UInt8] = []
    let isChanged = try await withWorkerPool(named: "test", upTo: 4) { workers in
      do {
        try BasisReader(basis, digester: digester, workers: workers).read(copies[...]) { read += $0 }
        return false
      } catch is BasisReader.Changed {
        return true
      }
    }
    #expect(isChanged == (changeAt != nil))
    #expect(isChanged || read == ranges.flatMap { contents[$0] })
  }
}
