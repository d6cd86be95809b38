import Testing

@testable import NearbyTerminal

func keys(_ typed: String) -> [Key] {
  var decoder = KeyDecoder()
  return decoder.decode(Array(typed.utf8)) + [decoder.pause()].compactMap { $0 }
}

struct KeyboardTests {
  @Test func keysSurviveAnySplitBetweenReads() {
    let bytes = Array("é\u{1B}[A\u{1B}OB\u{1B}[1;5C\u{1B}[3~\r\n📦\u{7F}\n".utf8) + [0xE9, 0x61, 0x80]
    for split in bytes.indices {
      var decoder = KeyDecoder()
      let keys = decoder.decode(Array(bytes[..<split])) + decoder.decode(Array(bytes[split...]))
      #expect(keys == [.text("é"), .up, .down, .delete, .enter, .text("📦"), .backspace, .enter, .text("a")])
    }
  }

  @Test func escapeIsAKeyOnlyAfterAPause() {
    var decoder = KeyDecoder()
    #expect(decoder.decode([0x1B]).isEmpty)
    #expect(decoder.pause() == .escape)
    #expect(decoder.decode([0x1B, 0x5B]).isEmpty)
    #expect(decoder.pause() == nil)
  }

  @Test func aLineCanBeEditedAndScrollsToItsCursor() {
    var editor = LineEditor()
    for key in keys("one twoo\u{7F} four \u{17}three\u{01}>\u{05}!") { editor.press(key) }
    #expect(editor.text == ">one two three!")
    #expect(editor.line(after: "say ", on: Canvas(columns: 7, rows: 1, symbols: .ascii)).plain == "three!_")
  }

  @Test func pipedLinesLoseTheirLineEnds() {
    var splitter = LineSplitter()
    splitter.append(Array("\u{FEFF}a\r\n\nb".utf8))
    splitter.append(Array("c".utf8))
    #expect([splitter.next(), splitter.next(), splitter.next()] == ["a", "", nil])
    #expect([splitter.finish(), splitter.finish()] == ["bc", nil])
  }
}
