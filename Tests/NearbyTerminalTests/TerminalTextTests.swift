import Testing

@testable import NearbyTerminal

struct TerminalTextTests {
  @Test(arguments: [
    ("a\nb\tc\r", #"a\nb\tc\r"#), ("\u{1B}[2J\u{7F}\0", #"\x1B[2J\x7F\x00"#), ("\u{9B}1m", #"\u{9B}1m"#),
    ("txt.\u{202E}exe", #"txt.\u{202E}exe"#), ("a\u{2066}\u{200B}", #"a\u{2066}\u{200B}"#),
    (#"a\n"#, #"a\\n"#), ("a b ", #"a b\x20"#), ("Zoë 写真 👩‍💻 100%", "Zoë 写真 👩‍💻 100%"),
  ])
  func namesAreEscaped(name: String, shown: String) {
    #expect(TerminalText(name).plain == shown)
    #expect(("\(name)" as TerminalText).plain == shown)
  }

  @Test func invalidBytesAreShownOneByOne() {
    #expect(TerminalText(bytes: [0x63, 0xE9, 0x2E, 0xE2, 0x82]).plain == #"c\xE9.\xE2\x82"#)
    #expect(TerminalText(bytes: [0xC0, 0x9B, 0xED, 0xA0, 0x80]).plain == #"\xC0\x9B\xED\xA0\x80"#)
  }

  @Test func noTwoBytesGetAControlThroughOrLookAlike() {
    let pairs: [[UInt8]] = [0x00, 0x1B, 0x5C, 0xC2, 0xFF].flatMap { first in (0...255).map { [first, $0] } }
    let shown = pairs.map { TerminalText(bytes: $0).plain }
    #expect(shown.joined().unicodeScalars.allSatisfy { $0.properties.generalCategory != .control })
    #expect(Set(shown.map { Array($0.utf8) }).count == pairs.count)
  }

  @Test func equalityDoesNotDependOnHowATextWasPutTogether() {
    let (whole, joined): (TerminalText, TerminalText) = ("2 files", "\(2) files")
    #expect(whole == joined && Set([whole, joined]).count == 1)
    #expect(whole != "\(2, .bold) files" && whole != "3 files")
  }

  @Test func messagesKeepTheirShape() {
    #expect(TerminalText(verbatim: "C:\\a\r\n\tb\rc\u{1B}").plain == "C:\\a\n\tb\\rc\\x1B")
  }

  @Test func safeTextIsNotEscapedTwice() {
    let name = TerminalText(bytes: [0x0A])
    let line: TerminalText = "got \(name, .bold)"
    #expect(line.rendered(inColor: true) == "got \u{1B}[1m\\n\u{1B}[0m")
    #expect(line.rendered(inColor: false) == #"got \n"#)
  }

  @Test(arguments: [
    ("abc", 3), ("e\u{301}", 1), ("写真", 4), ("ｱＡ", 3), ("한글", 4), ("\u{1112}\u{1161}\u{11AB}", 2),
    ("📦", 2), ("❤️", 2), ("🇸🇪", 2), ("привет", 6), ("שָׁלוֹם", 4), ("น้ำ", 2),
  ])
  func widthFollowsTheScript(text: String, columns: Int) {
    #expect(TerminalText(text).width == columns)
  }

  @Test func shorteningKeepsBothEnds() {
    #expect(TerminalText("holiday-2041.jpg").shortened(to: 11, ellipsis: "…").plain == "holid…1.jpg")
    #expect(TerminalText("写真写真写真").shortened(to: 8, ellipsis: "…").plain == "写真…真")
  }

  @Test func wrappingBreaksAtSpacesWhereItCan() {
    let text: TerminalText = "one two three\n  写真写真写真\n"
    #expect(text.wrapped(to: 7).map(\.plain) == ["one two", "three", "  写真", "写真写", "真", ""])
  }

  @Test func quantitiesReadWell() {
    let sizes: [UInt64] = [0, 999, 1000, 9999, 999_499, 999_500, 536_870_912, .max]
    #expect(
      sizes.map { Quantity.bytes($0) }
        == ["0 B", "999 B", "1.00 kB", "10.0 kB", "999 kB", "1.00 MB", "537 MB", "18.4 EB"])
    let times: [Double] = [0.0124, 3.44, 59.6, 185, 7800, 273_600, -1, .nan]
    #expect(
      times.map(Quantity.duration) == ["12ms", "3.4s", "1m 00s", "3m 05s", "2h 10m", "3d 04h", "0ms", "0ms"])
    #expect([98.2e6, .nan, .infinity].map(Quantity.rate) == ["98.2 MB/s", "0 B/s", "18.4 EB/s"])
    #expect([1, 1_020_003].map { Quantity.count($0, "file") } == ["1 file", "1,020,003 files"])
  }

  @Test func theEnvironmentChoosesTheLook() {
    func look(_ variables: [String: String]) -> [Bool] {
      let appearance = Appearance { variables[$0] }
      return [appearance.movesCursor, appearance.usesColor, appearance.usesUnicode]
    }
    #expect(look(["LANG": "sv_SE.UTF-8@euro", "NO_COLOR": "", "LC_ALL": ""]) == [true, true, true])
    #expect(look(["LANG": "C.utf8", "LC_ALL": "C", "NO_COLOR": "1"]) == [true, false, false])
    #expect(look(["TERM": "dumb"]) == [false, false, false])
  }
}
