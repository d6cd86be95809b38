import Foundation
import Testing

@testable import NearbyCommands

@Suite struct JSONLineTests {
  @Test func fieldsKeepTheirTypes() {
    var line = JSONLine(event: "e")
    line.add("n", 3)
    line.add("none", UInt64?.none)
    line.add("rate", Double.nan)
    line.add("peer") { $0.add("trusted", true) }
    line.add("names", ["a", "b"])
    line.add("path", path: [0x61, 0xE9], exactKey: "path_hex")
    let expected = #"{"event":"e","n":3,"none":null,"rate":0.0,"peer":{"trusted":true},"names":["a","b"],"#
    #expect(
      String(decoding: line.bytes, as: UTF8.self) == expected
        + "\"path\":\"a\u{FFFD}\",\"path_hex\":\"61e9\"}\n")
  }

  @Test(arguments: ["a\"b\\c", "line\nbreak\r", "\u{1B}[2J\u{9B}", "\u{202E}gpj.exe\u{2028}", "é🙂\0{"])
  func anyTextSurvivesAndCannotDriveATerminal(text: String) throws {
    var line = JSONLine(event: "text")
    line.add("text", text)
    #expect(try JSONDecoder().decode([String: String].self, from: Data(line.bytes))["text"] == text)
    let shown = String(decoding: line.bytes.dropLast(), as: UTF8.self).unicodeScalars
    #expect(!shown.contains { [.control, .format, .lineSeparator].contains($0.properties.generalCategory) })
  }
}
