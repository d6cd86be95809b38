import Nearby
import NearbySystem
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

  @Test func aHostsNameCountsBeforeItsAddress() {
    var known = KnownDevices()
    let host = PeerSelector.host("NAS.lan.", port: 24816)
    known.remember(listed("nas", id: 1, at: 1), as: .receiver, writtenAs: host)
    known.remember(deviceID(2), named: "desk", at: address(2))
    #expect(known.predecessor(of: listed("nas", id: 1, at: 2), at: host) == nil)
    #expect(known.predecessor(of: listed("nas", id: 1, at: 2), at: .address(address(2)))?.id == deviceID(2))
    #expect(known.predecessor(of: listed("desk", id: 2, at: 2), at: host)?.place == "nas.lan:24816")
    #expect(known.meaning(of: .label("nas.lan")).isAddress && !known.meaning(of: .label("nas.la")).isAddress)
  }

  @Test func aShareAndAReceiverOfTwoUsersOnOneHostEachKeepTheirKey() {
    var known = KnownDevices()
    let (written, receiver) = (PeerSelector.address(address(1)), listed("anna", id: 1, at: 1))
    let sharer = RemoteDevice(name: "ben", id: deviceID(2), addresses: [PeerAddress("10.0.0.1:24818")!])
    known.remember(receiver, as: .receiver, writtenAs: written)
    #expect(known.predecessor(of: sharer, at: written)?.id == deviceID(1))
    known.remember(sharer, as: .sharer, writtenAs: written)
    #expect([receiver, sharer].allSatisfy { known.predecessor(of: $0, at: written) == nil })
    #expect(known.forget(written, at: [address(1)]).count == 2)
    #expect(known.predecessor(of: listed("carl", id: 3, at: 1), at: written) == nil)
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

@Suite struct StoredVisibilityTests {
  @Test func aFileAsPeopleSaveItKeepsTheRulesOfALaterVersion() throws {
    let text = "\u{FEFF}nearby-visibility 1\r\n\r\n# mine\r\nAlways  Off\r\nweekdays 9-17 everyone\r\n"
    var stored = try StoredVisibility(decoding: Array(text.utf8))
    #expect(stored.lasting == .off)
    stored.set(.trusted, for: nil, at: .now)
    #expect(stored.encoded == Array("nearby-visibility 1\nalways trusted\nweekdays 9-17 everyone\n".utf8))
  }

  @Test(arguments: Receiver.Visibility.allCases, Receiver.Visibility.allCases)
  func aTimeIsKeptOnlyWhereItKeepsMoreOut(lasting: Receiver.Visibility, timed: Receiver.Visibility) {
    func time(_ seconds: Int64) -> Timestamp { Timestamp(seconds: seconds, nanoseconds: 0) }
    let order: [Receiver.Visibility] = [.everyone, .trusted, .off]
    var stored = StoredVisibility()
    stored.set(lasting, for: nil, at: time(0))
    stored.set(timed, for: .seconds(60), at: time(100))
    let isNarrower = order.firstIndex(of: timed)! > order.firstIndex(of: lasting)!
    #expect(stored.interval(at: time(150))?.timeLeft == (isNarrower ? .seconds(10) : nil))
    #expect(stored.interval(at: time(160)) == nil && stored.lasting == lasting)
  }
}
