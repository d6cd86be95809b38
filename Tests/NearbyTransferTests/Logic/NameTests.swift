import Nearby
import Testing

@testable import NearbyFiles
@testable import NearbyInbox
@testable import NearbySource
@testable import NearbyTransfer

@Suite struct NameTests {
  @Test(arguments: [
    "", "/", "/a", "a/", "a//b", ".", "..", "a/../b", "a/./b", "a\0", "../\u{301}", ".nearby-partial/x",
  ])
  func pathsThatCouldLeaveAreRefused(path: String) {
    #expect(throws: NearbyError.self) { try RelativePath(path) }
  }

  @Test func limitsOfLengthAndDepth() throws {
    #expect(try RelativePath(String(repeating: "a/", count: 254) + "a").components.count == 255)
    #expect(throws: NearbyError.self) { try RelativePath(String(repeating: "a/", count: 255) + "a") }
    #expect(throws: NearbyError.self) { try FileName(String(repeating: "a", count: 256)) }
  }

  @Test(arguments: [
    ("a.txt", "a (2).txt"), ("a", "a (2)"), ("A.TAR.GZ", "A (2).TAR.GZ"), (".tar.gz", ".tar (2).gz"),
    ("a.", "a. (2)"),
    ("v1.2 final", "v1.2 final (2)"), (".a.b", ".a (2).b"),
  ])
  func counters(name: String, numbered: String) throws {
    #expect(try FileName(name).numbered(2) == FileName(numbered))
    #expect(try FileName(numbered).looksNumbered && !FileName(name).looksNumbered)
  }

  @Test func aCounterOnALongNameCutsBetweenCharacters() throws {
    let numbered = try FileName(String(repeating: "é", count: 125) + ".txt").numbered(10)
    #expect(numbered.description == String(repeating: "é", count: 123) + " (10).txt")
  }

  @Test func aNameIsSentAfterAllThatItCouldBeNumberedTo() throws {
    let names = try ["f", "f (2)", "a", "f (2) (2)", "f (10)"].map { try FileName($0) }
    #expect(FileName.inSendingOrder(names).map(\.description) == ["f (2) (2)", "f (10)", "f (2)", "a", "f"])
  }
}
