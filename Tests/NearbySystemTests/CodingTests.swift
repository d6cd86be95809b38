import NearbySystem
import Testing

@Suite struct CodingTests {
  @Test(arguments: [0, 1, 127, 128, 16383, 16384, 1 << 63, UInt64.max])
  func numberFieldsReadBack(number: UInt64) throws {
    try ByteReader.reading(ByteWriter { $0.field(7, number: number) }.bytes) { reader in
      var field = try #require(try reader.field())
      #expect(try (field.tag, field.value.varint()) == (7, number))
      #expect(field.value.isAtEnd && reader.isAtEnd)
    }
  }

  @Test(arguments: [[0x80], [UInt8](repeating: 0xFF, count: 9) + [2], [5, 1]] as [[UInt8]])
  func brokenLengthsThrow(bytes: [UInt8]) {
    #expect(throws: MalformedData.self) { try ByteReader.reading(bytes) { try $0.counted().count } }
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
