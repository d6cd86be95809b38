import Nearby
import Testing

@testable import NearbyService

@Suite struct RecipientChoiceTests {
  private let knowingDesk: KnownDevices = KnownDevices(entries: [
    KnownDevice(id: deviceID(1), name: "Desk", address: address(9))
  ])

  private func choice(_ text: String, _ known: KnownDevices = KnownDevices()) throws -> RecipientChoice {
    try RecipientChoice(#require(PeerSelector(text)), known: known, by: [.nearby, .other])
  }

  @Test func aLoneUnknownNameIsAFirstContact() throws {
    let desk = listed("desk", id: 1, at: 1)
    #expect(try choice("DESK").verdict(among: [listed("other", id: 2, at: 2)]) == .nobody)
    #expect(try choice("DESK").verdict(among: [desk]) == .firstContact(desk))
  }

  @Test func twoUnknownKeysOfOneNameAreNeverGuessedBetween() throws {
    for twins in [
      [listed("desk", id: 1, at: 1), listed("Desk", id: 2, at: 2)],
      [phone("desk", id: 1), phone("Desk", id: 2)],
      [phone("desk", id: nil, at: 1), phone("desk", id: nil, at: 2)],
    ] {
      #expect(try choice("desk").verdict(among: twins) == .ambiguous(twins))
    }
  }

  @Test func theRememberedKeyWinsAndAnotherAloneIsReported() throws {
    let choice = try choice("desk", knowingDesk)
    let (other, desk) = (listed("desk", id: 2, at: 9), listed("desk", id: 1, at: 1))
    #expect(choice.lastAddresses == [address(9)])
    #expect(choice.verdict(among: [other, desk]) == .certain(desk))
    #expect(choice.verdict(among: [other]) == .otherKeys([other]))
    #expect(!choice.admits(other))
  }

  @Test func anotherReceiverOfTheSameKeyIsNotTheOneNamed() throws {
    #expect(try choice("desk", knowingDesk).verdict(among: [listed("backups", id: 1, at: 9)]) == .nobody)
  }

  @Test func anIDWinsOverANameThatImitatesIt() throws {
    let devices = [listed("abababab", id: 2, at: 2), listed("desk", id: 0xAB, at: 1)]
    #expect(try choice("ABABABAB").verdict(among: devices) == .certain(devices[1]))
    #expect(try choice("ababab").verdict(among: devices) == .nobody)
    let phones = [phone("abababab", id: 3), phone("Phone", id: 0xAB)]
    #expect(try choice("abababab").verdict(among: phones) == .certain(phones[1]))
  }

  @Test func aWholeIDOverridesTheRememberedKey() throws {
    let (desk, mobile) = (listed("desk", id: 2, at: 2), phone("phone", id: 3))
    #expect(try choice(deviceID(2).description, knowingDesk).verdict(among: [desk]) == .certain(desk))
    #expect(
      try choice(deviceID(3).description).verdict(among: [phone("phone", id: 1), mobile]) == .certain(mobile))
  }

  @Test func aRedialTakesAnotherInstanceOnlyWhenTheOldOneIsGone() {
    let (old, new) = (listed("desk", id: 1, instance: 1, at: 1), listed("desk", id: 1, instance: 2, at: 2))
    var choice = RecipientChoice(old)
    #expect(choice.verdict(among: [new, old]) == .certain(old))
    #expect(choice.verdict(among: [new]) == .certain(new))
    choice.excluded = [new]
    #expect(choice.verdict(among: [new]) == .nobody)
  }

  @Test func thePreferredProtocolWinsAnUnknownName() throws {
    let (desk, mobile) = (listed("desk", id: 1, at: 1), phone("desk", id: 2))
    #expect(try choice("desk").verdict(among: [desk, mobile]) == .firstContact(desk))
    #expect(try choice("desk").verdict(among: [mobile]) == .firstContact(mobile))
  }

  @Test func aRememberedCertificateWinsAndIsNeverTradedForNone() throws {
    var known = KnownDevices()
    known.remember(deviceID(1), named: "phone", at: address(1), by: .other)
    known = try KnownDevices(decoding: known.encoded)
    let (others, real) = ([phone("phone", id: 2), phone("phone", id: nil)], phone("renamed", id: 1))
    #expect(try choice("phone", known).verdict(among: others) == .otherKeys(others))
    #expect(try choice("phone", known).verdict(among: others + [real]) == .certain(real))
    #expect(others.allSatisfy { known.recognising($0).rememberedNamesake == deviceID(1) })
    #expect(!known.trusts(deviceID(1)))
  }

  @Test func claimingTheIDOfOneOfOursGainsNothing() throws {
    var known = KnownDevices()
    known.trust(deviceID(1), named: "desk")
    for text in ["desk", deviceID(1).description] {
      #expect(try choice(text, known).protocols == [.nearby])
      #expect(try !choice(text, known).admits(phone("desk", id: 1)))
    }
    let claimant = known.recognising(phone("desk", id: 1))
    #expect(!claimant.isTrusted && !claimant.isKnown && claimant.rememberedNamesake == deviceID(1))
    #expect(known.recognising(phone("other", id: 1)) == phone("other", id: 1))
  }

  @Test func onlyAnUnknownHostLikeNameIsAlsoLookedUp() throws {
    #expect(try choice("LocalHost").host == .host("LocalHost", port: 24816))
    #expect(try choice("nas.example").host == .host("nas.example", port: 24816))
    for text in ["desk", "Dr. Who"] { #expect(try choice(text).host == nil) }
    let known = KnownDevices(entries: [KnownDevice(id: deviceID(1), name: "localhost")])
    #expect(try choice("localhost", known).host == nil)
  }
}
