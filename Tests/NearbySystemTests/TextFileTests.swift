import NearbySystem
import Testing

struct TextFileTests {
  private func lines(_ contents: [UInt8]) -> [String] {
    TextFile(decoding: contents).lines.map { String(decoding: $0.bytes, as: UTF8.self) }
  }

  private func encodings(of text: String) -> [[UInt8]] {
    let units: [[UInt8]] = text.utf16.map { [UInt8($0 >> 8), UInt8($0 & 0xFF)] }
    return [Array(text.utf8), units.flatMap { $0 }, units.flatMap { $0.reversed() }]
  }

  @Test(arguments: ["\n", "\r\n", "\r"], ["", "\u{FEFF}"])
  func everyWayOfSavingReadsTheSame(lineEnd: String, mark: String) {
    for expected in [["name = Zoë 📦", "", "# note"], [mark.isEmpty ? "#一一一" : "一一一"]] {
      for contents in encodings(of: mark + expected.map { $0 + lineEnd }.joined()) {
        #expect(lines(contents) == expected)
      }
    }
  }

  @Test func brokenUTF16SpoilsOnlyItself() {
    #expect(lines([0xFF, 0xFE, 0x23, 0, 0, 0xD8, 0x0A, 0, 0x61, 0, 0x0A]) == ["#\u{FFFD}", "a"])
  }

  @Test func linesAreNumberedAsInAnEditor() {
    let file = TextFile(decoding: Array("a\r\n\r\nb".utf8))
    #expect(file.lines.map(\.number) == [1, 2, 3])
    #expect(file.lines.last?.bytes == [0x62])
  }

  @Test func bytesThatAreNotUTF8AreKept() {
    #expect(TextFile(decoding: [0x63, 0xE9, 0x0A]).lines.map(\.bytes) == [[0x63, 0xE9]])
  }

  @Test(arguments: [[], [0xEF, 0xBB, 0xBF], [0xFF, 0xFE], [0xFE, 0xFF, 0x00]] as [[UInt8]])
  func aFileWithNoTextHasNoLines(contents: [UInt8]) {
    #expect(lines(contents).isEmpty)
  }
}
