import NearbySystem
import Testing

@testable import Nearby

@Suite struct DNSCodecTests {
  private typealias Samples = DiscoverySamples

  private static let oneQuestion: String = "000000000001000000000000"
  private let announcement: DNSMessage = DNSMessage(
    answering: Samples.service().records(on: Samples.interface("10.0.0.2", "fe80::2")))

  private func decode(hex: String) throws -> DNSMessage {
    try Samples.decode(try #require([UInt8](hex: hex.filter { !$0.isWhitespace })))
  }

  @Test func writesAQueryAsTheRFCLaysItOut() {
    let expected = Self.oneQuestion + "055f63686174045f746370056c6f63616c00" + "000c0001"
    #expect(DNSMessage(asking: [Samples.listing]).encoded.hex == expected)
  }

  @Test func readsNamesThatAreCompressedInOwnersAndInData() throws {
    let message = try decode(
      hex: """
        0000 8400 0000 0001 0000 0001
        055f63686174 045f746370 056c6f63616c 00  000c 0001 00001194 0004 0161 c00c
        c028 0021 8001 00000078 000a 0000 0000 0fa0 0168 c017
        """)
    let instance = DNSName("a", "_chat", "_tcp", "local")
    let pointer = DNSRecord(name: Samples.type.domainName, content: .pointer(instance))
    let service = DNSRecord(name: instance, content: .service(port: 4000, host: DNSName("h", "local")))
    #expect(message.answers == [DNSAnswer(record: pointer, ttl: 4500)])
    #expect(message.additionals == [DNSAnswer(record: service, ttl: 120, flushesCache: true)])
  }

  @Test func readsWhatItWrites() throws {
    #expect(try Samples.decode(announcement.encoded) == announcement)
  }

  @Test func skipsRecordsOfOtherTypesClassesAndSizes() throws {
    let message = try decode(
      hex: """
        0000 8400 0000 0004 0000 0000
        016100 0063 0001 00000001 0002 ffff
        016100 0001 0003 00000001 0004 0a000001
        016100 0001 0001 00000001 0005 0a00000200
        016100 0001 0001 00000001 0004 0a000003
        """)
    #expect(message.answers.map(\.record.content) == [.address([10, 0, 0, 3])])
  }

  @Test(arguments: [
    "c00c", "0161c00c", "c00ec00c", "c002", "ffff", "400c", "800c",
    String(repeating: "0161", count: 128) + "00",
  ])
  func refusesLoopsWildPointersAndOverlongNames(name: String) {
    #expect(throws: MalformedData.self) { try decode(hex: Self.oneQuestion + name + "00010001") }
  }

  @Test(arguments: ["2800", "8403"])
  func refusesOtherOpcodesAndErrors(flags: String) {
    #expect(throws: MalformedData.self) { try decode(hex: "0000" + flags + "0000000000000000") }
  }

  @Test func refusesAMessageCutAtAnyByte() {
    let bytes = announcement.encoded
    for count in bytes.indices {
      #expect(throws: MalformedData.self) { try Samples.decode(Array(bytes.prefix(count))) }
    }
  }

  @Test func whateverSurvivesDamageIsWrittenBackUnchanged() throws {
    let original = announcement.encoded
    for index in original.indices {
      for byte: UInt8 in [0, 1, 0x3F, 0xC0, 0xFF] {
        var damaged = original
        damaged[index] = byte
        guard let message = try? Samples.decode(damaged) else { continue }
        #expect(try Samples.decode(message.encoded) == message)
      }
    }
  }

  @Test func writesTheBitmapOfTypesThatExist() {
    let record = DNSRecord(name: DNSName("h"), content: .onlyTypes([.txt, .srv]))
    #expect(DNSEncoder.data(of: record).hex == "016800" + "0005" + "0000800040")
  }

  @Test func onlyASCIILettersCompareWithoutCase() {
    #expect(DNSName("Bob", "LOCAL") == DNSName("bob", "local"))
    #expect(DNSName("É") != DNSName("é"))
    #expect(DNSName("[") != DNSName("{"))
    #expect(DNSName("a.b") != DNSName("a", "b"))
  }

  @Test func aLongQueryIsSplitWithoutLosingAQuestion() throws {
    let questions = (0..<300).map { DNSQuestion(name: DNSName("host-\($0)", "local"), type: .a) }
    let packets = DNSMessage(asking: questions, knowing: announcement.answers).packets(ofAtMost: 500)
    #expect(packets.allSatisfy { $0.count <= 500 })
    #expect(try packets.flatMap { try Samples.decode($0).questions } == questions)
  }

  @Test func aLongResponseIsSplitWithoutLosingAnAnswer() throws {
    let packets = announcement.packets(ofAtMost: 200)
    #expect(packets.count > 1)
    #expect(try packets.flatMap { try Samples.decode($0).answers } == announcement.answers)
  }

  @Test func namesPassThroughAvahisTextForm() {
    let name = DNSName("a.b\\ é", "_x-1", "local")
    #expect(name.avahiText == #"a\046b\092\032\195\169._x-1.local"#)
    #expect(name.avahiText.flatMap(DNSName.init(avahiText:)) == name)
    #expect(DNSName(avahiText: #"a\.b\\.local"#) == DNSName("a.b\\", "local"))
    #expect(DNSName(labels: [[0xFF]]).avahiText == nil)
    #expect(DNSName("a\0").avahiText == nil)
  }
}
