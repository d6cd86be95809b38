import Nearby
import Testing

@testable import NearbyService

@Suite struct KnownDevicesTests {
  @Test func theFirstKeyKeepsItsName() {
    var known = KnownDevices()
    known.trust(deviceID(2), named: nil)
    known.remember(deviceID(1), named: "desk", at: address(1))
    known.trust(deviceID(2), named: "Desk")
    #expect(known.matching(.label("DESK")).first?.id == deviceID(1))
    #expect(known.entries.count == 2)
    #expect(known.recognising(listed("desk", id: 3, at: 3)).rememberedNamesake == deviceID(1))
    #expect(known.recognising(listed("desk", id: 2, at: 2)).rememberedNamesake == nil)
  }

  @Test func trustGoesByTheKeyUnderAllItsNames() {
    var known = KnownDevices()
    known.remember(deviceID(1), named: "desk", at: address(1))
    #expect(!known.trusts(deviceID(1)))
    known.trust(deviceID(1), named: nil)
    known.remember(deviceID(1), named: "backups", at: address(1))
    #expect(known.entries.map(\.isTrusted) == [true, true])
    known.forget(deviceID(1))
    #expect(known.entries.isEmpty)
  }

  @Test(arguments: [
    "a b", "x trusted=yes", "line\n" + String(repeating: "ab", count: 32), "100%", "#", "=\u{301}é🙂",
  ])
  func noNameCanForgeAFieldOrALine(name: String) throws {
    var known = KnownDevices()
    known.remember(deviceID(1), named: name, at: address(1))
    #expect(try KnownDevices(decoding: known.encoded) == known)
  }

  @Test func fieldsOfALaterVersionSurviveAChange() throws {
    var known = try KnownDevices(
      decoding: Array("nearby-known-devices 1\r\n\r\n\(deviceID(1)) seen=today\r\n".utf8))
    known.trust(deviceID(1), named: "desk")
    #expect(String(decoding: known.encoded, as: UTF8.self).hasSuffix("name=desk trusted=yes seen=today\n"))
  }

  @Test(
    arguments: [
      ("", .noHeader), ("\(deviceID(1)) trusted=yes", .noHeader),
      ("nearby-known-devices 2", .newerVersion(2)),
      ("nearby-known-devices 1\n0101 trusted=yes", .badLine(2)),
      ("nearby-known-devices 1\n\n\(deviceID(1)) trusted=y", .badLine(3)),
      ("nearby-known-devices 1\n\(deviceID(1)) name=%e", .badLine(2)),
    ] as [(String, KnownDevices.Damage)])
  func damageIsFound(text: String, damage: KnownDevices.Damage) {
    #expect(throws: damage) { try KnownDevices(decoding: Array(text.utf8)) }
  }
}
