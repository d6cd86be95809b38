import Glibc
import NearbySystem
import Testing

@Suite(.timeLimit(.minutes(1))) struct FileTests {
  @Test(arguments: ["pwrite", "fsync", "close", "renameat"])
  func aSmallFileIsNotReplacedByOneThatMayBeDamaged(call: String) throws {
    var template = Array("/tmp/nearby-test-XXXXXX".utf8CString)
    let folder = BytePath(String(cString: try #require(mkdtemp(&template))))
    defer {
      try? Folder.current.removeFile(folder.appending("key"))
      try? Folder.current.removeFolder(folder)
    }
    let file = SmallFile(folder.appending("key"))
    #expect(try file.create([1]) && !file.create([2]))
    let fault: @Sendable (String) -> SystemError.Code? = { $0 == call ? .inputOutput : nil }
    FileFaults.$inject.withValue(fault) {
      _ = #expect(throws: SystemError.self) { try file.replace(with: [3]) }
    }
    #expect(try file.read(upTo: 10) == [1])
    #expect(try Folder.current.openFolder(folder).names() == ["key"])
  }

  @Test func aPipeThatSomeoneMadeNonBlockingLosesNothing() async throws {
    var ends: [Int32] = [0, 0]
    try #require(pipe(&ends) == 0 && fcntl(ends[1], F_SETFL, O_NONBLOCK) == 0)
    let (reading, writing) = (Descriptor(owning: ends[0]), Descriptor(owning: ends[1]))
    let size = 4 << 20
    async let received = withOwnThread(named: "reader") {
      let buffer = Buffer(capacity: 512)
      var total = 0
      while total < size, case let count = try reading.read(into: buffer.bytes), count > 0 { total += count }
      return total
    }
    try await withOwnThread(named: "writer") {
      defer { try? writing.close() }
      try writing.write([UInt8](repeating: 7, count: size))
    }
    #expect(try await received == size)
  }
}
