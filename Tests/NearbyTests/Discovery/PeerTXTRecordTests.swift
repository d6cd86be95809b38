import NearbySystem
import Testing

@testable import Nearby

@Suite struct PeerTXTRecordTests {
  private typealias Samples = DiscoverySamples

  private static let own: [String] = [
    "nb.id=" + String(repeating: "01", count: 32), "nb.run=ff", "nb.name=bob", "nb.time=7",
  ]

  private func txt(_ strings: [String]) -> PeerTXTRecord? {
    PeerTXTRecord(strings: strings.map { Array($0.utf8) })
  }

  @Test func theRecordHasItsDocumentedLayout() {
    var written = Samples.service(instance: 255, revision: 7).txt
    written.info = ["b": "x=y", "A": ""]
    #expect(written.strings.map { String(decoding: $0, as: UTF8.self) } == Self.own + ["A=", "b=x=y"])
    #expect(PeerTXTRecord(strings: written.strings) == written)
  }

  @Test func readsKeysInAnyCaseKeepsTheFirstAndSkipsUnknownOnesOfOurs() {
    let read = txt(["NB.Name=first"] + Self.own + ["nb.later=1", "=x", "flag", "k=1", "K=2"])
    #expect(read?.peer.name == "first")
    #expect(read?.info == ["flag": "", "k": "1"])
  }

  @Test(arguments: [
    "nb.id=01", "nb.id", "nb.run=", "nb.run=10000000000000000", "nb.name=",
    "nb.name=" + String(repeating: "x", count: 64),
  ])
  func aRecordWithABadIdentityIsNoPeer(string: String) {
    #expect(txt([string] + Self.own) == nil)
  }

  @Test(
    arguments: [
      ["": "x"], ["a=b": ""], ["é": ""], ["a\n": ""], ["NB.x": ""], ["a": "", "A": ""],
      ["k": String(repeating: "é", count: 127)],
      Dictionary(uniqueKeysWithValues: (0..<200).map { ("key\($0)", "") }),
    ] as [[String: String]])
  func infoThatWouldNotReadBackIsRefused(info: [String: String]) {
    #expect(#expect(throws: NearbyError.self) { try PeerTXTRecord.validate(info) }?.code == .invalidArgument)
  }

  @Test func theLargestAnnouncementSplitsIntoPacketsThatFit() throws {
    var service = Samples.service(String(repeating: "é", count: 31), instance: .max, revision: .max)
    service.txt.info = Dictionary(
      uniqueKeysWithValues: (0..<4).map { ("\($0)", String(repeating: "v", count: 247)) })
    try PeerTXTRecord.validate(service.txt.info)
    #expect(service.instanceName.labels[0].count == 63)
    let message = DNSMessage(answering: service.records(on: Samples.interface("10.0.0.2", "fe80::1")))
    let limit = DiscoveryLimits.outgoingPacketBytes
    #expect(message.packets(ofAtMost: limit).allSatisfy { $0.count <= limit })
  }
}
