import NearbySystem
import Testing

@testable import Nearby

@Suite(.timeLimit(.minutes(1))) struct ForeignServiceTests {
  private let type: ServiceType = try! ServiceType(spelt: "FC9F5ED42C8A")

  @Test func itsRecordsHoldJustWhatWasGiven() {
    let service = AnnouncedService(type: type, port: 9, subject: .foreign(name: "I1BFRVL8n14AAA", txt: []))
    #expect(
      service.instanceName.labels.map { String(decoding: $0, as: UTF8.self) }
        == ["I1BFRVL8n14AAA", "_FC9F5ED42C8A", "_tcp", "local"])
    #expect(service.records(host: service.hostName).map(\.record.content).contains(.text([[]])))
  }

  @Test func whatDNSCannotHoldIsRefused() {
    for name in ["", String(repeating: "x", count: 64), "a\nb"] {
      #expect(throws: NearbyError.self) { try ForeignService(type, name: name, txt: []) }
    }
    for sizes in [[256], [255, 255, 255, 255]] {
      let txt = sizes.map { [UInt8](repeating: 97, count: $0) }
      #expect(throws: NearbyError.self) { try ForeignService(type, name: "x", txt: txt) }
    }
  }

  @Test func itIsFoundWhileItIsAnnounced() async throws {
    let options = DiscoveryOptions(backEnd: .builtIn, interfaces: ["lo"])
    let service = try ForeignService(
      type, name: [UInt8].random(count: 8).hex, txt: [Array("N=a=".utf8) + [0xFF]])
    let seen = Monitor<ForeignService.Sighting?>(nil)
    async let _ = ForeignService.browse(for: type, options: options) { list in
      seen.update { $0 = list.first { $0.service.name == service.name } }
    }
    do {
      async let _ = service.announce(at: 4000, options: options)
      let found = try await seen.wait { $0 }
      #expect(found.service == service && found.addresses.first?.port == 4000)
      #expect(found.service["n"] == Array("a=".utf8) + [0xFF] && found.service["f"] == nil)
    }
    try await seen.waitUntil { $0 == nil }
  }
}
