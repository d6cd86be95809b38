import NearbySystem
import Testing

@Suite struct CodingTests {
  private enum Known: UInt64 { case number = 7 }
  private enum Later: UInt64 { case text = 1000 }

  @Test(arguments: [0, 1, 127, 128, 16383, 16384, 1 << 63, UInt64.max])
  func numberFieldsReadBackAmongUnknownOnes(number: UInt64) throws {
    let writer = ByteWriter {
      $0.field(Later.text, text: "skipped")
      $0.field(Known.number, number: number)
    }
    var found: [UInt64] = []
    try ByteReader.reading(writer.bytes) {
      try $0.fields { (_: Known, value) in
        found.append(try value.varint())
        #expect(value.isAtEnd)
      }
    }
    #expect(found == [number])
  }

  @Test(arguments: [[0x80], [UInt8](repeating: 0xFF, count: 9) + [2], [5, 1]] as [[UInt8]])
  func brokenLengthsThrow(bytes: [UInt8]) {
    #expect(throws: MalformedData.self) { try ByteReader.reading([7] + bytes) { try $0.skipFields() } }
  }

  @Test func pathsShowInvalidBytes() {
    #expect(BytePath([0x61, 0xE9, 0xC3, 0xA9]).description == "a\\xE9é")
    #expect(BytePath("e\u{301}") != BytePath("\u{E9}"))
  }

  @Test(arguments: [("a", "."), ("a/b/", "a"), ("/a", "/"), ("/", "/")])
  func parents(path: String, parent: String) {
    #expect(BytePath(path).parent == BytePath(parent))
  }
}

@Test func percentEscapesStandForAnyByteAndAStrayOneStays() {
  #expect(PercentCoding.decode(PercentCoding.encode(0...255).utf8) == Array(0...255))
  #expect(PercentCoding.decode("a+%2f%2525 100% %zz%4".utf8) == Array("a+/%25 100% %zz%4".utf8))
  #expect(PercentCoding.decode([]) == [])
}
