import NearbySystem
import NearbyTransfer
import Testing

@testable import NearbyWeb

@Suite struct FileSelectionTests {
  private static let ranges: [(String, FileSelection)] = [
    ("bytes=0-0", .part(0..<1)), ("bytes=10-", .part(10..<100)), ("Bytes= 10 - 19", .part(10..<20)),
    ("bytes=99-99999999999999999999999", .part(99..<100)), ("bytes=-5", .part(95..<100)),
    ("bytes=-500", .part(0..<100)), ("bytes=100-", .unsatisfiable), ("bytes=-0", .unsatisfiable),
    ("bytes=99999999999999999999999-", .unsatisfiable), ("bytes=5-4", .whole), ("bytes=-", .whole),
    ("bytes=0-1,5-6", .whole), ("bytes=+1-2", .whole), ("lines=1-2", .whole), ("", .whole),
  ]

  private func select(_ headers: [String: String], size: UInt64 = 100) -> FileSelection {
    FileSelection(size: size, tag: "\"t\"", date: "today") { headers[$0] }
  }

  @Test(arguments: ranges)
  func aRangeStaysWithinTheFile(range: String, expected: FileSelection) {
    #expect(select(["Range": range]) == expected)
  }

  @Test func anEmptyFileHasNoRanges() {
    #expect(select(["Range": "bytes=0-"], size: 0) == .unsatisfiable)
    #expect(select(["Range": "bytes=-1"], size: 0) == .whole)
  }

  @Test func aResumeNeedsTheSameVersion() {
    for (validator, isSame) in ["\"t\"": true, "today": true, "W/\"t\"": false, "yesterday": false] {
      #expect(select(["Range": "bytes=1-", "If-Range": validator]) == (isSame ? .part(1..<100) : .whole))
    }
    #expect(select(["Range": "bytes=1-", "If-Match": "\"old\""]) == .preconditionFailed)
    #expect(select(["If-None-Match": "\"old\", W/\"t\""]) == .notModified)
    #expect(select(["If-Modified-Since": "today"]) == .notModified)
    #expect(select(["If-None-Match": "\"old\"", "If-Modified-Since": "today"]) == .whole)
  }

  @Test func datesAreHTTPs() {
    #expect(FileHeaders.date(Timestamp(seconds: 784_111_777)) == "Sun, 06 Nov 1994 08:49:37 GMT")
    #expect(FileHeaders.date(Timestamp(seconds: .max)) == nil)
  }
}

@Suite struct DownloadRouteTests {
  private func route(_ path: String) -> DownloadRoute? {
    DownloadRoute(path.split(separator: "/", omittingEmptySubsequences: false).map { Array($0.utf8) })
  }

  @Test func routesAreRead() throws {
    let path = try RelativePath("a/b.zip")
    #expect(route("") == .listing(.top))
    #expect(route("all.zip") == .archive(.top))
    #expect(route("files/a/b.zip") == .file(path))
    #expect(route("files/a/b.zip/") == .listing(path))
    #expect(route("zip/a/b.zip.zip") == .archive(path))
    #expect(DownloadRoute.file(try RelativePath(bytes: [0xE9, 47, 63, 35])).url == "files/%E9/%3F%23")
  }

  @Test(arguments: [
    "files", "files/", "files//", "files/../a", "files/a//b", "zip/.zip", "zip/...zip", "zip/a", "/",
  ])
  func otherPathsAreNoRoutes(path: String) {
    #expect(route(path) == nil)
  }
}

/// Other programs read whole archives in the system tests.
@Suite struct ZipTests {
  private func entry(_ name: String) -> ZipEntry {
    ZipEntry(Array(name.utf8), .file, Attributes(permissions: 0o644, modified: Timestamp(seconds: -1)))
  }

  @Test func onlyWhatShrinksAtItsStartIsCompressed() throws {
    let zip = try ZipWriter(compresses: true)
    var state: UInt64 = 1
    let noise = (0..<40_000).map { _ in
      state = state &* 6_364_136_223_846_793_005 &+ 1
      return UInt8(state >> 56)
    }
    let zeros = [UInt8](repeating: 0, count: 100_000)
    for (contents, expected) in [(noise + zeros, 140_000..<140_200), (zeros + noise, 40_000..<42_000)] {
      zip.begin(entry("f"), size: UInt64(contents.count))
      contents.withUnsafeBytes(zip.append)
      zip.end()
      #expect(expected.contains(zip.output.count))
      zip.discardOutput()
    }
  }

  @Test(arguments: [(0xF999_9999, false), (0xFFFF_FFFF, false), (1 << 32, true)] as [(UInt64, Bool)])
  func sizesTake64BitsOnlyWhereTheyNeedThem(size: UInt64, isWide: Bool) throws {
    let zip = try ZipWriter(compresses: true)
    zip.begin(entry("f"), size: size)
    #expect(zip.output.count == 31 + (isWide ? 20 : 0))
    for sizes in [(size, 9), (9, size)] {
      var (entry, descriptor): (ZipEntry, [UInt8]) = (entry("f"), [])
      (entry.size, entry.storedSize) = sizes
      entry.writeDataDescriptor(to: &descriptor)
      #expect(descriptor.count == (isWide ? 24 : 16))
    }
  }

  @Test(arguments: [(0xFFFF_FFFE, false), (0xFFFF_FFFF, true), (1 << 40, true)] as [(UInt64, Bool)])
  func anOffsetThatFills32BitsMovesToAZip64Field(offset: UInt64, isWide: Bool) {
    var (entry, record, expected): (ZipEntry, [UInt8], [UInt8]) = (entry("f"), [], [])
    entry.offset = offset
    entry.writeDirectoryRecord(to: &record)
    expected.put(offset, width: isWide ? 8 : 4)
    #expect(record.count == 47 + (isWide ? 28 : 0))
    #expect(Array(isWide ? record.suffix(8) : record[42..<46]) == expected)
  }
}
