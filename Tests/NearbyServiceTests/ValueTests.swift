import Nearby
import NearbySystem
import Testing

@testable import NearbyService

@Suite struct ValueTests {
  @Test(
    arguments: [
      ("0", 0), ("500k", 500_000), ("10M", 10_000_000), ("1.5GB", 1_500_000_000), ("2GiB", 2 << 30),
      ("2gib", 2 << 30), (" 3 KiB ", 3072), ("12b", 12), ("1Mi", 1 << 20), ("5MB/s", 5_000_000), (".5k", 500),
    ] as [(String, UInt64)])
  func sizes(text: String, bytes: UInt64) {
    #expect(ByteCount.parse(text) == bytes)
  }

  @Test(arguments: ["", "k", "-1", "1,5G", "1e3", "1ib", "10Mbit", "1.2.3", "nan", "99999999999P"])
  func notSizes(text: String) {
    #expect(ByteCount.parse(text) == nil)
  }

  @Test(arguments: [("30", 30), ("1.5s", 1.5), ("2m", 120), ("8H", 28_800), ("250ms", 0.25), ("2 min", 120)])
  func times(text: String, seconds: Double) throws {
    let time = try #require(TimeSpan.parse(text))
    #expect(time == .seconds(seconds))
    #expect(TimeSpan.parse(TimeSpan.describe(time)) == time)
  }

  @Test(arguments: [
    ("30", 30), ("3m", 90), ("3M", 90), ("2 months", 60), ("1y", 365), ("720min", 0.5), ("0", 0),
  ])
  func aLifetimeTakesTheLongerReading(text: String, days: Double) {
    #expect(TimeSpan.parseLifetime(text) == .seconds(days * 86_400))
  }

  @Test func endlessTimesDoNotOverflow() {
    #expect(TimeSpan.parse("Forever") == TimeSpan.forever)
    #expect(TimeSpan.parse(String(repeating: "9", count: 400) + "h") == TimeSpan.forever)
  }

  @Test(arguments: ["", "-1", "soon", "1:30", "2x", "inf"])
  func notTimes(text: String) {
    #expect(TimeSpan.parse(text) == nil)
  }

  @Test(arguments: [
    ("10.0.0.7", "10.0.0.7:24816"), ("10.0.0.7:80", "10.0.0.7:80"), ("::1", "[::1]:24816"),
    ("[::1]", "[::1]:24816"), ("[fe80::1%lo]:7", "[fe80::1%lo]:7"),
  ])
  func addresses(text: String, address: String) throws {
    #expect(PeerSelector(text) == .address(try #require(PeerAddress(address))))
  }

  @Test func otherPeers() {
    #expect(PeerSelector("nas.example:7001") == .host("nas.example", port: 7001))
    #expect(PeerSelector(" Room: 12 ") == .label("Room: 12"))
    #expect(PeerSelector("42") == .label("42"))
    #expect(PeerSelector(deviceID(0xAB).description.uppercased()) == .id(deviceID(0xAB)))
    for text in ["", "box:0", "box:70000", "10.0.0.7:70000", "a\nb"] { #expect(PeerSelector(text) == nil) }
  }

  @Test(arguments: [("Büro", "BU\u{308}RO"), ("Straße", "STRASSE"), ("Anna’s", "anna's"), ("ＰＣ１", "pc1")])
  func namesMatchInAnyCaseOrForm(first: String, second: String) {
    #expect(DeviceName.matches(first, second))
    #expect(!DeviceName.matches(first, second + "2"))
  }
}
